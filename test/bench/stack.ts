import { execFile } from 'node:child_process';
import { copyFile, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { AXES, computeArea } from '../../src/core/axes';
import { formatBytes } from '../../src/core/format';
import { ISCE_SUFFIXES } from '../../src/io/writers/isce-files';
import { formatCompactDate } from '../../src/model/acquisition-time';
import { proposeNetwork, type StackResult } from '../../src/model/stack';
import { openStoredPairs } from '../../src/node/stack-files';
import { invertStack } from '../../src/postprocess/stack/invert-stack';
import { listDates, simulateNetwork } from '../support/synthetic-network';
import { WORKLOADS } from './cases';
import { prepareCase, TRUE_OFFSET } from './data';
import { measureSeconds, type BenchContext, type Measurement } from './timing';

const DATE_COUNT = 20;
/** Of 16,384 complex samples: 0.5 GB. */
const LINE_COUNT = 4096;
const CELL_COUNT = 1_000_000;
const MAX_ERROR_PX = 0.05;

/** As `driftscope stack` inverts: from the files of the pairs, with the start of its threads. */
async function measureInversion(root: string): Promise<Measurement> {
  const input = simulateNetwork({ dateCount: DATE_COUNT, cellCount: CELL_COUNT });
  const stems = input.pairs.map((_, index) => join(root, `pair-${index}`));
  const zeros = new Float32Array(CELL_COUNT);
  for (const [index, field] of input.sources.entries()) {
    const files = {
      offsets: [field.azimuth, field.range],
      gross: [zeros, zeros],
      covariance: [field.azimuthVariance, field.rangeVariance, field.covariance],
      status: [zeros],
    };
    for (const [name, bands] of Object.entries(files))
      await writeFile(
        stems[index] + ISCE_SUFFIXES[name as keyof typeof files],
        new Float32Array(bands.length * CELL_COUNT).map(
          (_, position) => bands[position % bands.length][Math.floor(position / bands.length)],
        ),
      );
  }
  const seconds = await measureSeconds(() =>
    invertStack({ ...input, ...openStoredPairs(stems, false) }),
  );
  return { name: 'Inverting a million cells of 54 pairs', value: seconds, unit: 's' };
}

/** Dates alternate between the two images of a simulated pair. Each has its own file. */
export async function* measureStack({
  directory,
  scale,
  app,
}: BenchContext): AsyncGenerator<Measurement> {
  const data = await prepareCase({ ...WORKLOADS[0], lines: LINE_COUNT }, directory, scale);
  const root = join(directory, 'stack');
  await mkdir(root, { recursive: true });
  yield await measureInversion(root);
  const dates = listDates(DATE_COUNT);
  const paths = dates.map((date) => join(root, `${formatCompactDate(date)}.slc`));
  for (const [index, path] of paths.entries())
    for (const suffix of ['', '.xml'])
      await copyFile((index % 2 ? data.secondary : data.reference) + suffix, path + suffix);
  const runProgram = (...args: string[]) =>
    promisify(execFile)(process.execPath, [
      join(app, 'node/driftscope.cjs'),
      ...args,
      ...data.flags.slice(4),
      '--redo',
    ]);

  const stackSeconds = await measureSeconds(() => runProgram('stack', ...paths, '--op', root));
  const summary: StackResult = JSON.parse(await readFile(join(root, 'timeseries.json'), 'utf8'));
  summary.dates.forEach(({ date, misregistration }, index) => {
    const errors = AXES.map((axis) => misregistration[axis] - (index % 2) * TRUE_OFFSET[axis]);
    if (!(Math.hypot(...errors) < MAX_ERROR_PX))
      throw new Error(`The median offset of ${date} is off by ${errors.join(', ')} px.`);
  });
  const subject = `${DATE_COUNT} dates of ${formatBytes(8 * computeArea(data.size))}, 54 pairs`;
  yield { name: `${subject}: one stack`, value: stackSeconds, unit: 's' };
  const separateSeconds = await measureSeconds(async () => {
    for (const { reference, secondary } of proposeNetwork(dates))
      await runProgram(
        'run',
        '-r',
        paths[reference],
        '-s',
        paths[secondary],
        '--op',
        data.outputPrefix,
      );
  });
  yield { name: `${subject}: separate runs`, value: separateSeconds, unit: 's' };
  await rm(root, { recursive: true });
}
