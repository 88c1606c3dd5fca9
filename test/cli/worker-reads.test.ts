// The reads that only the built library sends to worker threads.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import type * as Library from '../../src/index';
import { readPixels } from '../../src/io/rasters/decode';
import { getBounds, type Raster } from '../../src/model/raster';
import { createSafeFiles, encodeZip } from '../support/containers/containers';
import { writeFiles } from '../support/containers/files';
import { createRandomImage, cropImage, type TestImage } from '../support/containers/image';
import { encodeTiff } from '../support/containers/tiff';
import { PROGRAM } from '../support/driftscope';
import { createTempDirectory } from '../support/temp-directory';

const { openRaster }: typeof Library = await import(join(dirname(PROGRAM), 'index.mjs'));
const scratch = createTempDirectory();
/** As int16, more than the 16 MiB from which a zip entry gets a thread. */
const image = createRandomImage(2100, 2048);
const zip = await encodeZip(createSafeFiles(image), 1);
const zipPath = join(writeFiles(scratch, { 'a.zip': zip }), 'a.zip');

afterEach(() => vi.unstubAllEnvs());

async function expectPixels(raster: Raster, expected: TestImage, rect = getBounds(expected)) {
  const { values } = cropImage(expected, rect);
  expect((await readPixels(raster, rect)).every((value, index) => value === values[index])).toBe(
    true,
  );
}

const createRect = (row: number) => ({ row, column: 5, height: 10, width: 2000 });

it('reads a large deflated entry in any order, and leaves no temporary file', async () => {
  const directory = join(scratch, 'temporary');
  mkdirSync(directory);
  vi.stubEnv('TMPDIR', directory);
  const raster = await openRaster(zipPath);
  await Promise.all(
    [2090, 3, 1400, 700].map((row) => expectPixels(raster, image, createRect(row))),
  );
  await expectPixels(raster, image, createRect(500));
  expect(readdirSync(directory)).toEqual([]);
});

it('reads a large deflated entry without a temporary directory', async () => {
  vi.stubEnv('TMPDIR', join(scratch, 'missing'));
  await expectPixels(await openRaster(zipPath), image, createRect(700));
});

it('rejects a large deflated entry that is damaged or has changed', async () => {
  const path = join(scratch, 'damaged.zip');
  writeFileSync(path, zip);
  const raster = await openRaster(path);
  await expectPixels(raster, image, createRect(2090));
  writeFileSync(path, readFileSync(path).fill(7, 4e6, 4e6 + 20));
  await expect(readPixels(raster, createRect(2090))).rejects.toThrow('was changed');
  await expect(readPixels(await openRaster(path), createRect(2090))).rejects.toThrow(
    /s1a-iw1-slc-vv\.tiff is damaged/,
  );
});

it('decodes whole blocks in reused buffers, beside parts of blocks', async () => {
  const small = createRandomImage(300, 500);
  writeFiles(scratch, { 'a.tif': encodeTiff(small, { tile: 96, compression: 'deflate' }) });
  const raster = await openRaster(join(scratch, 'a.tif'));
  for (const row of [0, 30, 100]) {
    await Promise.all([
      expectPixels(raster, small),
      expectPixels(raster, small, { row, column: row, height: 200, width: 300 }),
    ]);
  }
});
