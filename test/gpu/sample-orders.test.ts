import { expect, it } from 'vitest';
import { pair } from '../../src/core/axes';
import type { Rect } from '../../src/core/rect';
import { createFlippedRaster, createTransposedRaster } from '../../src/io/rasters/derived-rasters';
import { parseParams } from '../../src/model/parameters';
import type { Raster } from '../../src/model/raster';
import { openBlobs } from '../support/containers/blobs';
import { CONTAINERS } from '../support/containers/containers';
import { createRandomImage, extractComponent } from '../support/containers/image';
import { createCosmoFiles, createSicdFiles } from '../support/containers/missions';
import { PASS } from '../support/containers/pass';
import { encodeTiff } from '../support/containers/tiff';
import { createZarrArray, createZnapFiles } from '../support/containers/zarr';
import { getTestEngine } from '../support/gpu';

// A preview's page starts at row and column 128, which is inside a tile, and ends in a partial tile.
const image = createRandomImage(203, 211);
const AREA: Rect = { row: 170, column: 165, height: 33, width: 46 };
const BOTH_AXES = { reversesRows: true, reversesColumns: true };
const params = parseParams({
  method: 'precise',
  window: pair(AREA.height - 2, AREA.width - 2),
  search: pair(1),
  rawOversampling: 1,
});

async function decodeArea(raster: Raster): Promise<Float32Array> {
  const engine = await getTestEngine();
  const [{ detail }] = await engine.inspect({
    images: { reference: raster, secondary: raster },
    params,
    layout: {
      kind: 'points',
      window: params.window,
      origins: [pair(AREA.row + 1, AREA.column + 1)],
    },
    gross: pair(0),
  });
  engine.forget(raster);
  return detail!.secondary.stored;
}

/** Arrays of I and Q whose chunks have different widths. */
function createUnequalChunks() {
  const [real, imaginary] = ['i', 'q'].map((prefix, part) =>
    createZarrArray(`a.znap/${prefix}_VV`, extractComponent(image, part), {
      version: 2,
      chunkSide: 30 + part,
    }),
  );
  return { ...createZnapFiles(image), ...real, ...imaginary };
}

const RASTERS: Record<string, () => Promise<Raster>> = {
  'transposed and reversed': () => openBlobs(createSicdFiles(image, { ...PASS, lookSide: 'left' })),
  'reversed chunks': async () => openBlobs(await createCosmoFiles(image, PASS, BOTH_AXES, 30)),
  'planar int16': async () => openBlobs(await CONTAINERS['ICEYE HDF5'](image)),
  'planar with unequal chunks': () => openBlobs(createUnequalChunks()),
  'compressed tiles': () =>
    openBlobs({ 'a.tif': encodeTiff(image, { tile: 48, compression: 'deflate' }) }),
  async 'reversed tiles, transposed and reversed again'() {
    const tiles = await openBlobs({
      'a.tif': encodeTiff(createRandomImage(211, 203), { tile: 48 }),
    });
    const info = { ...tiles.info, height: 203, width: 211 };
    const flipped = createFlippedRaster(tiles.info, tiles, {
      ...BOTH_AXES,
      reversesColumns: false,
    });
    return createFlippedRaster(info, createTransposedRaster(info, flipped, true), BOTH_AXES);
  },
};

it.each(Object.keys(RASTERS))('decodes a page in the order of its file: %s', async (name) => {
  const raster = await RASTERS[name]();
  expect(raster.planStoredRead).toBeDefined();
  const expected = await decodeArea({ ...raster, planStoredRead: undefined });
  expect(new Set(expected).size).toBeGreaterThan(100);
  expect(await decodeArea(raster)).toEqual(expected);
});
