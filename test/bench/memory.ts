import { execFile } from 'node:child_process';
import { readFile, rm, truncate, writeFile, copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { computeArea } from '../../src/core/axes';
import { WORKLOADS } from './cases';
import { prepareCase, type CaseData } from './data';
import { measureSeconds, type Measurement, type BenchContext } from './timing';

const REPORT_PEAK =
  'data:text/javascript,process.on("exit",()=>console.log(process.resourceUsage().maxRSS))';

/** A copy of an image, extended by `lengthFactor` with sparse lines of zeros. */
async function createSparseCopy(
  path: string,
  lines: number,
  lengthFactor: number,
): Promise<string> {
  const longer = path.replace(/\.slc$/, '-sparse.slc');
  await copyFile(path, longer);
  const header = await readFile(`${path}.xml`, 'utf8');
  const width = Number(/"width"><value>(\d+)/.exec(header)![1]);
  await truncate(longer, lines * lengthFactor * width * 8);
  await writeFile(
    `${longer}.xml`,
    header.replace(/("length"><value>)\d+/, `$1${lines * lengthFactor}`),
  );
  return longer;
}

async function measureCliMemory({ app }: BenchContext, data: CaseData): Promise<Measurement[]> {
  const flags = [...data.flags, '-r', data.reference, '-s', data.secondary];
  const program = ['--import', REPORT_PEAK, join(app, 'node/driftscope.cjs')];
  const args = [...program, 'run', ...flags, '--op', data.outputPrefix, '--redo'];
  let kilobytes = NaN;
  const seconds = await measureSeconds(async () => {
    kilobytes = Number((await promisify(execFile)(process.execPath, args)).stdout);
  });
  return [
    { name: 'driftscope run, peak host memory', value: kilobytes / 1e3, unit: 'MB' },
    { name: 'driftscope run, process start to exit', value: seconds, unit: 's' },
  ];
}

/** The peak host memory of the CLI and the web app, on a pair and on one ten times as long. */
export async function* measureMemory(benchContext: BenchContext): AsyncGenerator<Measurement> {
  const { measurePageMemory } = await import('./page-memory');
  const data = await prepareCase(WORKLOADS[0], benchContext.directory, benchContext.scale);
  for (const lengthFactor of [1, 10]) {
    const pair = [data.reference, data.secondary];
    const [reference, secondary] =
      lengthFactor === 1
        ? pair
        : await Promise.all(
            pair.map((path) => createSparseCopy(path, data.size.azimuth, lengthFactor)),
          );
    const gigabytes = ((16 * lengthFactor * computeArea(data.size)) / 1e9).toFixed(1);
    for (const measureHost of [measureCliMemory, measurePageMemory]) {
      for (const figure of await measureHost(benchContext, { ...data, reference, secondary }))
        yield { ...figure, name: `${gigabytes} GB: ${figure.name}` };
    }
    if (lengthFactor > 1) await Promise.all([reference, secondary].map((path) => rm(path)));
  }
}
