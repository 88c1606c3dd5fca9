import { describe, expect, it } from 'vitest';
import { pair } from '../../src/core/axes';
import { loadProjection } from '../../src/geometry/crs';
import { computeEastNorth } from '../../src/geometry/ellipsoid';
import { openPrior } from '../../src/io/prior/open-prior';
import { createBlobFileSet } from '../../src/io/sources/blob-files';
import { streamGeoTiff } from '../../src/io/writers/geotiff';
import { streamNetCdf } from '../../src/io/writers/netcdf';
import { createGeoreference, type MapRaster } from '../../src/model/map-raster';
import { encodeHdf5 } from '../support/containers/hdf5';

/** At 45° E the axes of EPSG:3413 are turned by 90° against east and north. */
const GRID = { crs: 'EPSG:3413', left: 2_000_000, top: 1000, posting: 100, size: pair(20, 300) };
const FILL_COLUMN = 10;

/** `first` at column 0, plus one for each column, and `fill` in one column. */
function createPlane(first: number, fill = NaN): Float32Array {
  return Float32Array.from({ length: 20 * 300 }, (_, index) =>
    index % 300 === FILL_COLUMN ? fill : first + (index % 300),
  );
}

async function writeMap(
  write: typeof streamGeoTiff,
  stem: string,
  bands: Record<string, number>,
  unit = 'm/yr',
) {
  const raster: MapRaster = {
    size: GRID.size,
    georeference: createGeoreference(GRID),
    bands: Object.entries(bands).map(([name, first]) => ({
      name,
      unit,
      readPlane: () => createPlane(first),
    })),
    metadata: {},
  };
  const { name, bytes } = write(stem, raster);
  return { path: name, file: new Blob(await Array.fromAsync(bytes)) };
}

/** With `scale`, the values are packed as xarray does it, with a fill value of their own. */
async function writeItsLive(scale?: number) {
  const attributes = {
    grid_mapping: 'mapping',
    units: 'meter/year',
    ...(scale && { scale_factor: Float64Array.of(scale), _FillValue: Float64Array.of(-9999) }),
  };
  const createVariable = (first: number) => ({
    data: Int16Array.from(createPlane(first), (value) =>
      Number.isNaN(value) ? (scale ? -9999 : -32_767) : value / (scale ?? 1),
    ),
    shape: [1, 20, 300],
    attributes,
  });
  const bytes = await encodeHdf5({
    x: { data: Float64Array.from({ length: 300 }, (_, index) => 2_000_050 + 100 * index) },
    y: { data: Float64Array.from({ length: 20 }, (_, index) => 950 - 100 * index) },
    mapping: {
      data: Int32Array.of(0),
      attributes: { spatial_proj4: '+proj=stere +lat_0=90 +lat_ts=70 +lon_0=-45 +datum=WGS84' },
    },
    vx: createVariable(100),
    vy: createVariable(-700),
  });
  return { path: 'ITS_LIVE.nc', file: new Blob([new Uint8Array(bytes)]) };
}

/** Metres east and north in a year, at a column of the map. */
async function measureMotion(files: Parameters<typeof createBlobFileSet>[0], column: number) {
  const [longitude, latitude] = (await loadProjection(GRID.crs)).inverse([
    2_000_050 + 100 * column,
    0,
  ]);
  const start = { latitude, longitude };
  const moved = await (await openPrior(createBlobFileSet(files))).advance(start, 365.25);
  return moved && computeEastNorth(start, moved, start);
}

const OWN = { 'east velocity': 100, 'north velocity': -700, 'east sigma': 0 };
/** One metre on the map at this latitude, on the ground. */
const SCALE = 1.0044;
const ALONG_GRID = { east: -444.5 * SCALE, north: -355.5 * SCALE };

describe('a prior', () => {
  it.each([
    [
      'a GeoTIFF of Driftscope',
      () => [writeMap(streamGeoTiff, 'own', OWN)],
      { east: 355.5, north: -444.5 },
    ],
    [
      'a NetCDF file of Driftscope',
      () => [writeMap(streamNetCdf, 'own', OWN)],
      { east: 355.5, north: -444.5 },
    ],
    [
      'a map with grid axes',
      () => [
        writeMap(streamGeoTiff, 'own', { 'grid east velocity': 100, 'grid north velocity': -700 }),
      ],
      ALONG_GRID,
    ],
    ['a NetCDF file of ITS_LIVE', () => [writeItsLive()], ALONG_GRID],
    ['a packed NetCDF file', () => [writeItsLive(0.25)], ALONG_GRID],
    [
      'one GeoTIFF for each component',
      () => [
        writeMap(streamGeoTiff, 'GRE_G0120_0000_vy', { '': -700 }, ''),
        writeMap(streamGeoTiff, 'GRE_G0120_0000_vx', { '': 100 }, ''),
      ],
      ALONG_GRID,
    ],
  ])('is read from %s', async (_, write, expected) => {
    const files = await Promise.all(write());
    const motion = await measureMotion(files, 255.5);
    expect(Math.hypot(motion!.east - expected.east, motion!.north - expected.north)).toBeLessThan(
      0.5,
    );
    for (const column of [FILL_COLUMN, 301])
      expect(await measureMotion(files, column)).toBeUndefined();
  });

  it.each([
    [{ vx: 1 }, 'm/yr', 'vx in map.tif has no vy on the same grid'],
    [{ 'east offset': 1, 'north offset': 1 }, 'm', 'map.tif holds no velocity component'],
    [{ vx: 1, vy: 1 }, 'px', 'vx of the prior is in px'],
  ])('is refused with the bands %o in %s', async (bands, unit, message) => {
    const files = createBlobFileSet([await writeMap(streamGeoTiff, 'map', bands, unit)]);
    await expect(openPrior(files)).rejects.toThrow(message);
  });
});
