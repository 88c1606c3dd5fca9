import { describe, expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import type { Rect } from '../../src/core/rect';
import {
  computeBaseStep,
  selectStep,
  groupIntoStrips,
  listTiles,
} from '../../src/app/map/tile-grid';
import { memoryRaster } from '../../src/io/rasters/memory-raster';
import { readOverview } from '../../src/io/rasters/overview';
import { getBounds, type Raster, type RasterInfo } from '../../src/model/raster';

/** An image of zeros that lists the reads made of it. */
function createRecordingRaster(given: Partial<RasterInfo>): Raster & { reads: Rect[] } {
  const info: RasterInfo = {
    name: 'a.slc',
    format: 'raw',
    width: 22_000,
    height: 24_000,
    sampleType: 'CFloat32',
    byteOrder: 'little',
    ...given,
  };
  const reads: Rect[] = [];
  return { info, reads, read: async (rect) => void reads.push(rect) };
}

describe('overviews', () => {
  test('give complex samples as power in dB, and leave out zero fill', async () => {
    const samples = Float32Array.of(6, 8, 0, 0, 1e20, 0, NaN, 1);
    const raster = memoryRaster({ width: 4, height: 1, sampleType: 'CFloat32' }, samples);
    const single = await readOverview(raster, getBounds(raster.info), pair(1));
    expect([...single.values]).toEqual([20, NaN, 400, NaN]);
    const paired = await readOverview(raster, getBounds(raster.info), pair(2));
    expect([...paired.values]).toEqual([20, 400]);
  });

  test('leave out complex samples that equal the no-data value', async () => {
    const info = { width: 2, height: 1, sampleType: 'CFloat32', noData: -6 } as const;
    const raster = memoryRaster(info, Float32Array.of(-6, 0, -6, 8));
    const { values } = await readOverview(raster, getBounds(raster.info), pair(1));
    expect([...values]).toEqual([NaN, 20]);
  });

  test('average real samples as they are stored, without the no-data value', async () => {
    const samples = Float32Array.of(-20, -10, -7, -30, -9999, -9, 0, 0, -9999);
    const raster = memoryRaster(
      { width: 3, height: 3, sampleType: 'Float32', noData: -9999 },
      samples,
    );
    const { values, width, height } = await readOverview(raster, getBounds(raster.info), pair(2));
    expect({ width, height, values: [...values] }).toEqual({
      width: 2,
      height: 2,
      values: [-20, -8, 0, NaN],
    });
  });

  test('are the same however the file is blocked', async () => {
    const size = { width: 4100, height: 1100, sampleType: 'Float32' } as const;
    const samples = new Float32Array(size.width * size.height).map((_, index) => index % 9973);
    const rect = { row: 64, column: 32, height: 1036, width: 4068 };
    const [plain, blocked] = await Promise.all(
      [undefined, pair(2048, 500)].map((block) =>
        readOverview(memoryRaster({ ...size, block }, samples), rect, pair(8, 32)),
      ),
    );
    expect(blocked).toEqual(plain);
  });

  test('read under 1% of a 4 GB image for its first picture', async () => {
    const raster = createRecordingRaster({});
    const tiles = listTiles(raster.info, getBounds(raster.info), computeBaseStep(raster.info));
    for (const { rect, step } of tiles) await readOverview(raster, rect, step);
    expect(raster.reads).toHaveLength(Math.ceil(24_000 / 128));
    const samples = raster.reads.reduce((sum, { height, width }) => sum + height * width, 0);
    expect(samples / (22_000 * 24_000)).toBeLessThan(0.01);
  });

  test('read each row of compressed blocks once', async () => {
    const raster = createRecordingRaster({ width: 1024, height: 2048, block: pair(512) });
    await readOverview(raster, getBounds(raster.info), pair(64));
    expect(raster.reads.map(({ row }) => Math.floor(row / 512))).toEqual([0, 1, 2, 3]);
  });
});

describe('tiles', () => {
  const { info } = createRecordingRaster({});

  test('follow the zoom on each axis, from the coarse picture down to single pixels', () => {
    expect(selectStep(info, pair(1e-4))).toEqual(computeBaseStep(info));
    expect(selectStep(info, pair(1 / 4, 1 / 16))).toEqual(pair(4, 16));
    expect(selectStep(info, pair(40))).toEqual(pair(1));
  });

  test('that are neighbours in a row are read together', () => {
    const tiles = listTiles(info, { row: 200, column: 200, height: 100, width: 900 }, pair(1));
    const strips = groupIntoStrips(tiles.toSpliced(2, 1));
    expect(strips.map(({ length }) => length)).toEqual([2, 2, 5]);
  });
});
