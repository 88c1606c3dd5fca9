import { expect, test } from 'vitest';
import { memoryRaster } from '../../src/io/rasters/memory-raster';
import { decomposeTracks } from '../../src/pipeline/stack/decompose';

const MOTION = [3, -2, 1];
const ASCENDING = { look: [-0.6, 0, 0.8], track: [0, 1, 0] };
const DESCENDING = { look: [0.6, 0, 0.8], track: [0, -1, 0] };

/** One row of two cells, which starts at cell `column` of the map. */
function createTrack(vectors: typeof ASCENDING, column: number, unit = 'm/yr', scale = 1) {
  const transform = [100 * column, 100, 0, 0, 0, -100] as const;
  const geolocation = { kind: 'transform', crs: 'EPSG:32631', transform } as const;
  const bands = (['look', 'track'] as const).flatMap((key) => {
    const name = key === 'look' ? 'line-of-sight' : 'along-track';
    const value = vectors[key].reduce((sum, part, axis) => sum + part * MOTION[axis], 0);
    return Object.entries({
      ...Object.fromEntries(
        ['east', 'north', 'up'].map((axis, index) => [`${key} ${axis}`, vectors[key][index]]),
      ),
      [`${name} velocity (${unit})`]: scale * value,
      [`${name} sigma (${unit})`]: scale,
    }).map(([label, fill]) => {
      const band = { index: 0, count: 1, name: label };
      const info = { width: 2, height: 1, sampleType: 'Float32', geolocation, band } as const;
      return memoryRaster(info, Float32Array.of(fill, fill));
    });
  });
  return { name: `track ${column}`, bands };
}

test('two tracks give three components where they overlap, in the first unit', async () => {
  const { raster, notes } = await decomposeTracks([
    createTrack(ASCENDING, 0),
    createTrack(DESCENDING, 1, 'm/day', 1 / 365.25),
  ]);
  const planes = await Promise.all(raster.bands.map(async (band) => band.readPlane(0)));
  const sigmas = [0.6, 1, 0.8].map((part) => 1 / (part * Math.SQRT2));
  expect(planes.map((plane) => plane[1])).toEqual(
    [...MOTION, ...sigmas, 2, 0].map((value) => expect.closeTo(value, 4)),
  );
  expect([planes[0][0], planes[2][2]]).toEqual([NaN, NaN]);
  expect(notes).toEqual([expect.stringMatching(/^2 cells have one track/)]);
});

test('tracks that look the same way resolve only the motion along them', async () => {
  const { notes } = await decomposeTracks([createTrack(ASCENDING, 0), createTrack(ASCENDING, 0)]);
  expect(notes.map((note) => /resolve (\w+) in 2 of the 2/.exec(note)?.[1])).toEqual([
    'east',
    'up',
  ]);
  await expect(
    decomposeTracks([createTrack(ASCENDING, 0), createTrack(DESCENDING, 5)]),
  ).rejects.toThrow(/no cell with a value in common/);
});
