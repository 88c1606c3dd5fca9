import { expect, test } from 'vitest';
import { pair, ZERO, type AxisPair } from '../../src/core/axes';
import { findBulkShift } from '../../src/pipeline/gross/bulk-shift';
import { runPair } from '../../src/pipeline/run-pair';
import { DEFAULT_PARAMS } from '../../src/model/parameters';
import { countStatuses } from '../../src/model/offset-field';
import { createRasters } from '../../src/simulate/rasters';
import { scoreResults } from '../../src/simulate/accuracy';
import { simulatePair } from '../../src/simulate/simulate';
import type { Raster } from '../../src/model/raster';
import { createRasterInfo } from '../support/synthetic-run';
import { getTestEngine } from '../support/gpu';
import { createRandom } from '../../src/core/random';

const NOISE = Float32Array.from({ length: 1_000_003 }, createRandom(1));
const LINE_STARTS = NOISE.subarray(0, 40_000).map((value) => Math.floor(value * 900_000));
const getNoise = (row: number, column: number) => NOISE[LINE_STARTS[row] + column];

/** 4 GB of speckle generated on each read, with square fields of any `contrast`. */
function createProceduralRaster(
  shift: AxisPair,
  contrast: number,
  onRead: (bytes: number) => void,
): Raster {
  return {
    info: createRasterInfo({ height: 20_000, width: 25_000 }),
    async read(rect, into) {
      onRead(into.length);
      const samples = new Float32Array(into.buffer, into.byteOffset, into.length / 4);
      for (let offset = 0; offset < samples.length / 2; offset++) {
        const row = 9000 + rect.row + Math.floor(offset / rect.width) - shift.azimuth;
        const column = 9000 + rect.column + (offset % rect.width) - shift.range;
        const brightness = 1 + contrast * getNoise(row >> 7, column >> 7);
        samples[2 * offset] = brightness * (getNoise(row, 2 * column) - 0.5);
        samples[2 * offset + 1] = brightness * (getNoise(row, 2 * column + 1) - 0.5);
      }
    },
  };
}

test.each([
  { scene: 'pure speckle', shift: pair(200, -150), contrast: 0 },
  { scene: 'regular fields', shift: pair(3000, -4000), contrast: 3 },
])(
  'findBulkShift finds the shift of 4 GB of $scene, and reads under a tenth',
  async ({ shift, contrast }) => {
    let bytes = 0;
    const [reference, secondary] = [ZERO, shift].map((moved) =>
      createProceduralRaster(moved, contrast, (count) => (bytes += count)),
    );
    expect(await findBulkShift(await getTestEngine(), { reference, secondary })).toEqual(shift);
    expect(bytes).toBeLessThan(0.1 * 8e9);
  },
);

const params = { ...DEFAULT_PARAMS, method: 'precise' as const, window: pair(48), search: pair(8) };

test('tracks a discontinuity of 150 px at coherence 0.6 with a search of 8', async () => {
  const offset = (_: number, column: number) =>
    column >= 448 && column < 640 ? pair(150, 20) : ZERO;
  const scene = simulatePair({ size: pair(1024), coherence: 0.6, offset });
  const { results, layout } = await runPair(await getTestEngine(), createRasters(scene), {
    params,
    gross: { kind: 'auto' },
  });
  expect(scoreResults(results, layout, scene.truth).good).toBeGreaterThan(0.95);
});

test('tracks a shifted and rotated scene that has borders of zeros', async () => {
  const scene = simulatePair({
    size: pair(1024),
    offset: (row, column) => pair(100 + 0.02 * column, -200 - 0.02 * row),
  });
  for (const image of [scene.reference, scene.secondary]) image.fill(0, 0, 2 * 1024 * 90);
  const { results, layout } = await runPair(await getTestEngine(), createRasters(scene), {
    params,
    gross: { kind: 'auto' },
  });
  expect(countStatuses(results.status)).toMatchObject({ edge: 0, weak: 0 });
  expect(scoreResults(results, layout, scene.truth)).toMatchObject({
    wrong: 0,
    good: expect.closeTo(0.6, 1),
  });
});
