import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { WIDE_CASES } from './cases';
import { checkOffsets, readOffsets } from './check';
import { prepareCase } from './data';
import { measureBestTime, measureSeconds, type BenchContext, type Measurement } from './timing';

const REPEATS = 2;

/** From process start to exit: the fixed costs of a run, and those of finding gross offsets. */
export async function* measureStartUp({
  app,
  directory,
  scale,
}: BenchContext): AsyncGenerator<Measurement> {
  async function measure(name: string, ...args: string[]): Promise<Measurement> {
    const run = () =>
      promisify(execFile)(process.execPath, [join(app, 'node/driftscope.cjs'), ...args]);
    const { seconds } = await measureBestTime(REPEATS, () => measureSeconds(run));
    return { name, value: 1000 * seconds, unit: 'ms' };
  }
  yield await measure('driftscope devices', 'devices');
  for (const isHalfNoise of [false, true]) {
    const benchCase = { ...WIDE_CASES[0], isAperiodic: true, isHalfNoise };
    const data = await prepareCase(benchCase, directory, scale);
    const args = ['run', ...data.flags, '--op', data.outputPrefix, '--redo'];
    const scene = isHalfNoise ? 'Half noise' : 'Coherent pair';
    if (!isHalfNoise) yield await measure('One window', ...args, '--nwd', '1', '--nwa', '1');
    for (const flags of [['--gross', '0'], [], ['--gross', 'auto']]) {
      yield await measure(`${scene}, ${flags.join(' ') || 'defaults'}`, ...args, ...flags);
      checkOffsets(data, 'adaptive', await readOffsets(`${data.outputPrefix}.bip`));
    }
  }
}
