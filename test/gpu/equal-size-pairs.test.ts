// Pairs with two orbits and one size, as GAMMA, SNAP and GMTSAR write them both raw and coregistered.
import { describe, expect, it, vi } from 'vitest';
import { AXES, mapAxes, pair, ZERO } from '../../src/core/axes';
import { computeMedian } from '../../src/core/statistics';
import { createConversion } from '../../src/geometry/conversion';
import { Status } from '../../src/model/offset-field';
import { parseParams } from '../../src/model/parameters';
import type { RadarGeometry } from '../../src/model/radar-geometry';
import type { ImagePair } from '../../src/model/raster';
import { runPair, type PairRun } from '../../src/pipeline/run-pair';
import { runStackPair } from '../../src/pipeline/stack/run-stack-pair';
import { createRasters } from '../../src/simulate/rasters';
import { simulatePair } from '../../src/simulate/simulate';
import { getTestEngine } from '../support/gpu';
import { createExactOffsets, createRadar, createTestTerrain } from '../support/orbit-pair';

const terrain = createTestTerrain((east) => Math.min(Math.max(0.1 * east + 100, 0), 600), 600);
const params = parseParams({
  method: 'precise',
  window: pair(32),
  search: pair(6),
  skip: pair(36),
});
const GROUND_METRES = { unit: 'ground-m', zero: 'motion' } as const;
const MOTION = pair(1.5, -2.5);
const isMoving = (row: number) => row > 125;

/** The secondary's first line lies `lineDelay` lines after the reference's. */
function simulateImages(lineDelay: number, isRaw: boolean, changes?: Partial<RadarGeometry>) {
  const header = { firstLineSeconds: 2e-3 * lineDelay, nearRangeMetres: 850e3 - 262, ...changes };
  const radars = [createRadar(), createRadar(500, header)];
  const getGeometric = createExactOffsets(radars[0], radars[1], terrain);
  const simulated = simulatePair({
    size: pair(192),
    coherence: 0.9,
    offset(row, column) {
      const geometric = isRaw ? getGeometric(row, column) : ZERO;
      return mapAxes((axis) => geometric[axis] + (isMoving(row) ? MOTION[axis] : 0));
    },
  });
  const [first, second] = radars.map((radar) => createRasters(simulated, { radar }));
  return { reference: first.reference, secondary: second.secondary };
}

const runImages = async (images: ImagePair) => runPair(await getTestEngine(), images, { params });

function measureMedianOffset({ results }: PairRun): number {
  const windows = [...results.status.keys()].filter((index) => results.status[index] === Status.ok);
  expect(windows.length).toBeGreaterThan(8);
  return Math.hypot(...AXES.map((axis) => computeMedian(windows.map((i) => results[axis][i]))));
}

describe.each([
  ['under a pixel', 0.4],
  ['beyond the search', 19.3],
])('with geometric offsets %s', (_, lineDelay) => {
  it('a raw pair is corrected on terrain, and has only pixels without it', async () => {
    const images = simulateImages(lineDelay, true);
    const corrected = await runImages({ ...images, terrain });
    expect(corrected.config.gross).toEqual({ kind: 'predicted' });
    expect(measureMedianOffset(corrected)).toBeLessThan(0.03);
    expect((await createConversion({ run: corrected }, GROUND_METRES)).unit).toBe('ground-m');

    const { withheld } = await createConversion({ run: await runImages(images) }, GROUND_METRES);
    expect(withheld).toMatch(/include their baseline and the terrain/);
    await expect(
      runStackPair(await getTestEngine(), { ...images, grid: images.reference }, { params }),
    ).rejects.toThrow(/needs a DEM/);
  });

  it('a coregistered pair that kept its own orbit is correlated as it is stored', async () => {
    const run = await runImages({ ...simulateImages(lineDelay, false), terrain });
    expect(run.geometric).toBeUndefined();
    expect(measureMedianOffset(run)).toBeLessThan(0.03);
    expect((await createConversion({ run }, GROUND_METRES)).unit).toBe('ground-m');
  });
});

it('matches no probe for a secondary with the timing and range of the reference', async () => {
  const engine = await getTestEngine();
  const images = { ...simulateImages(0, false, { nearRangeMetres: 850e3 }), terrain };
  using correlate = vi.spyOn(engine, 'correlate');
  const run = await runPair(engine, images, { params, gross: { kind: 'constant' } });
  expect(correlate).not.toHaveBeenCalled();
  expect((await createConversion({ run }, GROUND_METRES)).unit).toBe('ground-m');
});
