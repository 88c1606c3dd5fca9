import { hash } from 'node:crypto';
import { pair, ZERO } from '../../src/core/axes';
import { createRect } from '../../src/core/rect';
import type { Engine } from '../../src/engine/engine';
import { Status } from '../../src/model/offset-field';
import { METHODS } from '../../src/model/parameter-table';
import { getBounds, type ImagePair } from '../../src/model/raster';
import type { Warp } from '../../src/model/warp';
import { createNodeEngine } from '../../src/node/gpu';
import { openRaster } from '../../src/node/open-raster';
import { createCaseParams, WORKLOADS } from './cases';
import { prepareCase, TRUE_OFFSET, type CaseData } from './data';
import type { BenchContext, Measurement } from './timing';

const REPEATS = 20;
/** Sums depend on the batches in their last bits, so this is fixed. */
const BATCH_SHAPE = pair(16, 128);
const SMALL_BUDGET_BYTES = 256 * 2 ** 20;

function createWarp({ secondary }: ImagePair): Warp {
  const offsets = [TRUE_OFFSET.range, TRUE_OFFSET.azimuth];
  return {
    step: pair(8, 16),
    getNodes: (_row, _first, count) =>
      new Float32Array(2 * count).map((_, index) => offsets[index % 2]),
    scale: pair(1),
    decimation: pair(1),
    bandShift: 0,
    valid: getBounds(secondary.info),
    carrier: { frequency: 0, centreRow: 0, rates: [0, 0] },
  };
}

/** Jobs that together use every kernel. Each returns all of its output. */
function listJobs(engine: Engine, images: ImagePair, { benchCase, grid }: CaseData) {
  const warp = createWarp(images);
  const tile = { origin: ZERO, count: pair(16, 64), step: pair(8), isSampled: false };
  const jobs: Record<string, () => Promise<ArrayBufferView[]>> = {
    resampling: async () => [
      await engine.resample(images.secondary, warp, createRect(ZERO, pair(128, 512))),
    ],
    interferogram: () => engine.formInterferogram({ images, warp, storedShift: ZERO }, tile),
  };
  for (const method of METHODS) {
    const request = { images, params: createCaseParams(benchCase, method), layout: grid };
    jobs[method] = async () =>
      Object.values(
        await engine.correlate({ ...request, gross: ZERO }, { batchShape: BATCH_SHAPE }),
      );
  }
  return jobs;
}

/** A race between invocations shows as outputs that differ from one run to the next. */
export async function* measureRepeatability({
  directory,
  scale,
}: BenchContext): AsyncGenerator<Measurement> {
  const benchCase = { ...WORKLOADS.at(-1)!, lines: 1024, isHalfNoise: true };
  const data = await prepareCase(benchCase, directory, scale);
  const [reference, secondary] = await Promise.all(
    [data.reference, data.secondary].map((path) => openRaster(path)),
  );
  const images = { reference, secondary };
  const engine = await createNodeEngine();
  for (const [name, run] of Object.entries(listJobs(engine, images, data))) {
    const digests = new Set<string>();
    for (let repeat = 0; repeat < REPEATS; repeat++)
      digests.add((await run()).map((array) => hash('md5', array as Uint8Array)).join());
    yield { name: `${name}: distinct outputs in ${REPEATS} runs`, value: digests.size, unit: '' };
  }

  const params = createCaseParams(benchCase, 'adaptive');
  const request = { images, params, layout: data.grid, gross: ZERO };
  const expected = await engine.correlate(request);
  engine.destroy();
  const small = await createNodeEngine({
    defaultLimits: true,
    memoryBudgetBytes: SMALL_BUDGET_BYTES,
  });
  const actual = await small.correlate(request);
  small.destroy();
  const differing = expected.status.filter(
    (status, index) =>
      status !== actual.status[index] ||
      (status === Status.ok &&
        Math.hypot(
          expected.azimuth[index] - actual.azimuth[index],
          expected.range[index] - actual.range[index],
        ) > 0.001),
  );
  yield {
    name: `Default limits, 256 MiB: of ${expected.status.length} windows, differing by 0.001 px or in status`,
    value: differing.length,
    unit: '',
  };
}
