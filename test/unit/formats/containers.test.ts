import {
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { openRaster } from '../../../src/node/open-raster';
import { readPixels } from '../../../src/io/rasters/decode';
import { getBounds } from '../../../src/model/raster';
import {
  CONTAINER_NAMES,
  type ContainerName,
  CONTAINERS,
  createSafeFiles,
  encodeZip,
} from '../../support/containers/containers';
import { openBlobs } from '../../support/containers/blobs';
import { writeFiles, writeSparse } from '../../support/containers/files';
import {
  formatEnviHeader,
  formatGammaHeader,
  formatIsceXml,
  formatMosaicVrt,
  formatRawVrt,
} from '../../support/containers/headers';
import { encodeSamples, cropImage, createRandomImage } from '../../support/containers/image';
import { encodeTiff, encodeTiffSegments } from '../../support/containers/tiff';
import { createTempDirectory } from '../../support/temp-directory';

const scratch = createTempDirectory();
const image = createRandomImage(37, 300);
const createSpanArbitrary = (side: number) =>
  fc
    .tuple(fc.nat(side - 1), fc.nat(side - 1))
    .map(([a, b]) => [Math.min(a, b), Math.abs(a - b) + 1]);
const rects = fc
  .tuple(createSpanArbitrary(image.height), createSpanArbitrary(image.width))
  .map(([[row, height], [column, width]]) => ({ row, column, height, width }));
const isEqual = (a: Float32Array, b: Float32Array) =>
  a.length === b.length && a.every((value, index) => value === b[index]);

async function writeContainer(name: ContainerName, label: string) {
  const contents = await CONTAINERS[name](image);
  const directory = writeFiles(join(scratch, `${name} ${label}`), contents);
  const paths = Object.keys(contents).map((path) => join(directory, path));
  return { contents, first: paths[0], samples: paths[paths.length - 1] };
}

describe.each(CONTAINER_NAMES)('%s', (name) => {
  it('gives the same pixels from the disk and from dropped files, in any rectangle', async () => {
    const { contents, first } = await writeContainer(name, 'read');
    const reversed = Object.fromEntries(Object.entries(contents).reverse());
    for (const raster of [await openRaster(first), await openBlobs(reversed)]) {
      const testRects = [getBounds(image), ...(await fc.sample(rects, { seed: 5, numRuns: 12 }))];
      const read = await Promise.all(testRects.map((rect) => readPixels(raster, rect)));
      expect(
        testRects.filter((rect, index) => !isEqual(read[index], cropImage(image, rect).values)),
      ).toEqual([]);
    }
  });

  it('is rejected with its file name when it is truncated', async () => {
    const { first, samples } = await writeContainer(name, 'cut');
    truncateSync(samples, Math.floor(statSync(samples).size * 0.8));
    await expect(openRaster(first)).rejects.toThrow(/^\S+[./]\w+ .*truncated/);
  });

  const mutations: Record<string, (path: string) => void> = {
    shrinks: (path) => truncateSync(path, 100),
    disappears: (path) => rmSync(path),
    'is rewritten': (path) => {
      writeFileSync(path, readFileSync(path).reverse());
      utimesSync(path, 1, 1);
    },
    'is replaced': (path) => {
      writeFileSync(`${path}.new`, readFileSync(path));
      renameSync(`${path}.new`, path);
    },
  };
  it('fails the next read once its file shrinks, disappears or changes', async () => {
    for (const [label, mutate] of Object.entries(mutations)) {
      const { first, samples } = await writeContainer(name, label);
      const raster = await openRaster(first);
      await readPixels(raster);
      mutate(samples);
      await expect(readPixels(raster), label).rejects.toThrow('was changed, moved or deleted');
    }
  });
});

it('reads TIFFs of any shape, type, byte order and blocking', async () => {
  const options = fc.record({
    byteOrder: fc.constantFrom('little', 'big'),
    isBigTiff: fc.boolean(),
    tile: fc.constantFrom(undefined, 16, 48),
    stripRows: fc.integer({ min: 1, max: 70 }),
    compression: fc.constantFrom('none', 'lzw', 'deflate'),
  });
  const side = fc.integer({ min: 1, max: 60 });
  const types = fc.constantFrom('CFloat32', 'CInt16', 'Float32', 'Int16', 'Float64');
  const property = fc.property(side, side, types, options, async (height, width, type, chosen) => {
    const realRaster = createRandomImage(height, width, type);
    expect(
      isEqual(
        await readPixels(await openBlobs({ 'a.tif': encodeTiff(realRaster, chosen) })),
        realRaster.values,
      ),
    ).toBe(true);
  });
  await fc.assert(property, { seed: 7, numRuns: 60 });
});

it('reads a deflated zip backwards and forwards', async () => {
  const large = createRandomImage(800, 2048);
  const raster = await openBlobs({ 'a.zip': await encodeZip(createSafeFiles(large), 1) });
  for (const row of [700, 3, 400, 401, 790, 260]) {
    const rect = { row, column: 5, height: 10, width: 2000 };
    expect(isEqual(await readPixels(raster, rect), cropImage(large, rect).values)).toBe(true);
  }
});

it('stops a read that is cancelled', async () => {
  const raster = await openRaster((await writeContainer('TIFF Deflate', 'cancel')).first);
  await expect(readPixels(raster, undefined, AbortSignal.abort())).rejects.toMatchObject({
    name: 'AbortError',
  });
});

describe('past 4 GB', () => {
  const tail = createRandomImage(2, 50_000);
  const whole = { ...tail, height: 100_000 };
  const last = { ...getBounds(tail), row: whole.height - 2 };

  it.each([
    ['a.slc.xml', formatIsceXml(whole), 'little'],
    ['a.slc.hdr', formatEnviHeader(whole), 'little'],
    ['a.slc.par', formatGammaHeader(whole), 'big'],
    ['a.slc.vrt', formatRawVrt(whole, 'a.slc'), 'little'],
  ] as const)(
    'reads the end of a 40 GB raster described by %s',
    async (header, text, byteOrder) => {
      const directory = writeFiles(join(scratch, header), {
        [header]: text,
        'crop.vrt': formatMosaicVrt(tail, [{ path: 'a.slc', from: last }]),
      });
      writeSparse(join(directory, 'a.slc'), [
        [last.row * whole.width * 8, encodeSamples(tail, byteOrder)],
      ]);
      expect(
        isEqual(await readPixels(await openRaster(join(directory, 'a.slc')), last), tail.values),
      ).toBe(true);
      expect(
        isEqual(await readPixels(await openRaster(join(directory, 'crop.vrt'))), tail.values),
      ).toBe(true);
    },
  );

  it.each([{}, { tile: 16 }, { tile: 16, compression: 'deflate', byteOrder: 'big' }] as const)(
    'reads a BigTIFF with %o',
    async (options) => {
      const path = join(scratch, 'far.tif');
      writeSparse(
        path,
        encodeTiffSegments(image, { ...options, isBigTiff: true, firstOffset: 5e9 }),
      );
      expect(isEqual(await readPixels(await openRaster(path)), image.values)).toBe(true);
    },
  );
});
