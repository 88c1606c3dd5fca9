import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { runCommand } from '../../src/cli/run';
import type { Engine } from '../../src/engine/engine';
import type { MethodName } from '../../src/model/parameter-table';
import { Status, type OffsetField } from '../../src/model/offset-field';
import { windowCount } from '../../src/model/window-grid';
import type { StageTimes } from '../../src/gpu/stage-timer';
import { openRaster } from '../../src/node/open-raster';
import { createCaseParams } from './cases';
import { checkOffsets, readOffsets, type Offsets } from './check';
import type { CaseData } from './data';
import { measureBestTime, measureSeconds, type Timing } from './timing';

function getValidOffsets({ azimuth, range, status }: OffsetField, method: MethodName): Offsets {
  const isValid = (index: number) => method === 'ampcor' || status[index] === Status.ok;
  return { azimuth: azimuth.map((value, index) => (isValid(index) ? value : NaN)), range };
}

async function profileStages(
  engine: Engine,
  run: () => Promise<unknown>,
): Promise<Timing['stages']> {
  const times: StageTimes = new Map();
  await engine.withGpu(async (gpu) => {
    gpu.stageTimes = times;
    await run().finally(() => (gpu.stageTimes = undefined));
  });
  return Object.fromEntries([...times].sort(([, a], [, b]) => b.milliseconds - a.milliseconds));
}

/** `engine` needs a budget that holds both images. */
export async function timeResident(
  engine: Engine,
  data: CaseData,
  method: MethodName,
  repeats: number,
): Promise<Timing> {
  const images = {
    reference: await openRaster(data.reference),
    secondary: await openRaster(data.secondary),
  };
  const request = {
    images,
    params: createCaseParams(data.benchCase, method),
    layout: data.grid,
    gross: data.gross,
  };
  await engine.preload(images);
  const predictedSeconds = await engine.predictSeconds(request);
  let results!: OffsetField;
  const times = await measureBestTime(repeats, () =>
    measureSeconds(async () => (results = await engine.correlate(request))),
  );
  const stages = await profileStages(engine, () => engine.correlate(request));
  engine.forget(images.reference);
  engine.forget(images.secondary);
  const rmsErrorPx = checkOffsets(data, method, getValidOffsets(results, method));
  const windows = windowCount(data.grid);
  return {
    name: data.benchCase.name,
    method,
    host: 'node',
    mode: 'resident',
    windows,
    ...times,
    rmsErrorPx,
    stages,
    predictedSeconds,
  };
}

async function timeCommand(
  mode: Timing['mode'],
  run: (args: string[]) => Promise<unknown>,
  data: CaseData,
  method: MethodName,
  repeats: number,
): Promise<Timing> {
  // PyCuAmpcor does not check for a bulk shift, and centring on one would change the windows.
  const gross = data.flags.includes('--gross') ? [] : ['--gross', '0'];
  const args = [...data.flags, ...gross, '--method', method, '--op', data.outputPrefix, '--redo'];
  const times = await measureBestTime(repeats, () => measureSeconds(() => run(args)));
  const rmsErrorPx = checkOffsets(data, method, await readOffsets(`${data.outputPrefix}.bip`));
  return {
    name: data.benchCase.name,
    method,
    host: 'node',
    mode,
    windows: windowCount(data.grid),
    ...times,
    rmsErrorPx,
  };
}

/** `driftscope run` from opening the files to having written the outputs, on an open device. */
export function timeFromFiles(
  engine: Engine,
  data: CaseData,
  method: MethodName,
  repeats: number,
): Promise<Timing> {
  const run = (args: string[]) => runCommand(args, { engine, isQuiet: true });
  return timeCommand('from files', run, data, method, repeats);
}

/** `driftscope run` as a process of its own, from the built CLI in `app`. */
export function timeProcess(
  app: string,
  data: CaseData,
  method: MethodName,
  repeats: number,
): Promise<Timing> {
  const program = join(app, 'node/driftscope.cjs');
  const run = (args: string[]) => promisify(execFile)(process.execPath, [program, 'run', ...args]);
  return timeCommand('start to exit', run, data, method, repeats);
}
