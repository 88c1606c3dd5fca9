import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { computeArea, pair, mapAxes, type AxisPair } from '../../src/core/axes';
import { checkOffsets, readOffsets } from './check';
import type { CaseData } from './data';
import type { Timing } from './timing';

/** PyCuAmpcor's fastest known settings: a sinc peak, a zoom of 8 and two streams. */
const TUNED = ['--corr-osm', '1', '--corr-srch-size', '2', '--nstreams', '2', '--oo', '32'];

/** Its CPU build gives each thread one window at a time, and is five times as fast with the FFT peak. */
const CPU_SETTINGS = ['--cpu', '--corr-osm', 0];

/** Chunks of a few thousand usual windows suit it best; larger windows need smaller ones. */
function listChunkShapes({ benchCase: { window, search }, grid }: CaseData): AxisPair[] {
  const chip = computeArea(
    pair(window.azimuth + 2 * search.azimuth, window.range + 2 * search.range),
  );
  const shrink = 2 ** Math.max(0, Math.floor(Math.log2(chip / 32_768)));
  return [pair(8, 128), pair(12, 256)].map(({ azimuth, range }) =>
    pair(
      Math.min(azimuth, grid.count.azimuth),
      Math.min(Math.ceil(range / shrink), grid.count.range),
    ),
  );
}

/** The largest shape within `maxValue` that leaves no partial chunk, on which PyCuAmpcor can crash. */
function findDivisorShape(maxValue: AxisPair, count: AxisPair): AxisPair {
  return mapAxes((axis) => {
    let length = maxValue[axis];
    while (count[axis] % length !== 0) length--;
    return length;
  });
}

/** A wrapper that times PyCuAmpcor in its own process, on a device that is already open, prints this line. */
const OWN_TIMING = /^seconds: ([\d.]+)$/m;

/**
 * Times a command that takes the flags of PyCuAmpcor's `dense_offsets`, and keeps its best settings. Unless
 * it reports its own time, its time on a single window is subtracted, for starting Python and CUDA.
 */
export async function timePeer(
  command: string,
  data: CaseData,
  repeats: number,
  isCpu: boolean,
): Promise<Timing> {
  const prefix = `${data.outputPrefix}-peer`;
  // Without GDAL, it cannot read the headers.
  const sizeFlags = ['--length', data.size.azimuth, '--width', data.size.range];
  const run = async (...flags: (string | number)[]) => {
    const args = [...data.flags, ...TUNED, ...sizeFlags, '--op', prefix, '--redo', ...flags].map(
      String,
    );
    const start = performance.now();
    const { stdout } = await promisify(execFile)('sh', ['-c', `${command} "$@"`, 'peer', ...args]);
    const own = OWN_TIMING.exec(stdout)?.[1];
    return {
      seconds: own ? Number(own) : (performance.now() - start) / 1000,
      isOwn: own !== undefined,
    };
  };
  const measureStartup = async (settings: (string | number)[]) =>
    (await run(...settings, '--gross', 0, '--nwd', 1, '--nwa', 1, '--nwdc', 1, '--nwac', 1))
      .seconds;
  let [best, bestWithStartup, rmsErrorPx] = [Infinity, Infinity, NaN];
  const failures: unknown[] = [];
  const shapes = listChunkShapes(data);
  const formatChunk = ({ azimuth, range }: AxisPair) => ['--nwdc', azimuth, '--nwac', range];
  const fallback = formatChunk(findDivisorShape(shapes.at(-1)!, data.grid.count));
  for (const settings of isCpu ? [CPU_SETTINGS] : [...shapes.map(formatChunk), fallback]) {
    if (settings === fallback && best < Infinity) break;
    try {
      const runs = [];
      // A wrapper that times itself also repeats itself.
      while (runs.length < repeats && !runs.at(0)?.isOwn) runs.push(await run(...settings));
      rmsErrorPx = checkOffsets(data, 'ampcor', await readOffsets(`${prefix}.bip`));
      const overhead = runs[0].isOwn
        ? 0
        : Math.min(await measureStartup(settings), await measureStartup(settings));
      best = Math.min(best, ...runs.map(({ seconds }) => seconds - overhead));
      if (!runs[0].isOwn)
        bestWithStartup = Math.min(bestWithStartup, ...runs.map(({ seconds }) => seconds));
    } catch (error) {
      // Some chunk shapes crash it.
      failures.push(error);
    }
  }
  if (best === Infinity) throw failures[0];
  const { name } = data.benchCase;
  return {
    name,
    method: 'peer',
    host: 'peer',
    mode: 'from files',
    windows: computeArea(data.grid.count),
    seconds: best,
    processSeconds: bestWithStartup < Infinity ? bestWithStartup : undefined,
    rmsErrorPx,
  };
}
