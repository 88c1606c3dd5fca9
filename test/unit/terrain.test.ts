import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { loadProjection } from '../../src/geometry/crs';
import { computeFootprint, listAxisNodes, listCopernicusTiles } from '../../src/geometry/footprint';
import { computeHillshade } from '../../src/geometry/hillshade';
import { createOrbitInterpolator } from '../../src/geometry/orbit';
import { GroundPosition } from '../../src/geometry/range-doppler';
import { createSensorModel } from '../../src/geometry/sensor-model';
import { applyTerrain, locatePixels } from '../../src/geometry/terrain-model';
import { readRunFlags } from '../../src/io/command-line/run-flags';
import { readPoints } from '../../src/io/tables/points';
import { findDatumInName } from '../../src/io/terrain/file-names';
import type { RasterInfo } from '../../src/model/raster';
import { createConstantTerrain } from '../../src/model/terrain';
import { openRaster } from '../../src/node/open-raster';
import { applyOrbitFiles, openTerrain } from '../../src/node/open-terrain';
import { computeState, createOrbitImage, writeDem } from '../support/orbit-scene';
import { createTempDirectory } from '../support/temp-directory';

const directory = createTempDirectory();
const getPath = (name: string) => join(directory, name);
const PIXELS = listAxisNodes(1000, 25).flatMap((row) =>
  listAxisNodes(4000, 25).map((column) => pair(row, column)),
);

/** Relief of 600 m that is smooth over the poles and the antimeridian. */
function computeRelief(latitude: number, longitude: number): number {
  const { x, y, z } = new GroundPosition().setGeodetic(latitude, longitude, 0);
  return 1500 + 300 * Math.sin((x + z) / 3000) * Math.cos(y / 2500);
}

async function locateCentre(info: RasterInfo) {
  return (await locatePixels(info, createConstantTerrain(1500), [pair(500, 2000)]))[0];
}

/** The largest difference between the height at which a pixel is located and the true relief there. */
async function measureHeightError(info: RasterInfo, files: string[]): Promise<number> {
  const positions = await locatePixels(
    info,
    await openTerrain({ files, datum: 'ellipsoid' }, info),
    PIXELS,
  );
  return Math.max(
    ...positions.map(({ latitude, longitude, height }) =>
      Math.abs(height - computeRelief(latitude, longitude)),
    ),
  );
}

test('state vectors 60 s apart are interpolated to a millimetre', () => {
  const state = new Float64Array(9);
  createOrbitInterpolator(createOrbitImage(40, 10).radar.orbit)(37, state);
  const { position, velocity } = computeState(40, 10, 37);
  const expected = [...position, ...velocity, ...position.map((value) => -value * 1.06e-3 ** 2)];
  expect([...state]).toEqual(expected.map((value) => expect.closeTo(value, 3)));
});

test('a slope that faces west is lit as its normal and the sun imply', async () => {
  const info = { ...createOrbitImage(0, 0), height: 4, width: 4 };
  const { longitude: origin } = await locateCentre(info);
  const getHeight = (_: number, longitude: number) => 0.1 * 111_319.5 * (longitude - origin);
  const { values } = await computeHillshade(info, {
    ...createConstantTerrain(0),
    getHeight,
    postingMetres: 30,
  });
  expect([...values]).toEqual(
    Array(16).fill(expect.closeTo((Math.SQRT1_2 + 0.05) / Math.hypot(1, 0.1), 3)),
  );
});

describe('a DEM', () => {
  test('has no seam between tiles on both sides of the antimeridian', async () => {
    const info = createOrbitImage(0, 180 - (await locateCentre(createOrbitImage(0, 0))).longitude);
    const files = await Promise.all(
      [179.8, -180].flatMap((x) =>
        [0.06, 0.26].map((y) =>
          writeDem(getPath(`tile${x}_${y}.tif`), { x, y, step: 0.002, size: 100 }, computeRelief),
        ),
      ),
    );
    expect(await measureHeightError(info, files)).toBeLessThan(0.05);
    expect(listCopernicusTiles(await computeFootprint(info))).toEqual([
      'S01_00_E179_00',
      'S01_00_W180_00',
      'N00_00_E179_00',
      'N00_00_W180_00',
    ]);
  });

  test.each([
    ['EPSG:32632', 46, 3],
    ['EPSG:3031', -89.9, 20],
  ])('is read in %s', async (crs, trackLatitude, trackLongitude) => {
    const info = createOrbitImage(trackLatitude, trackLongitude);
    const { latitude, longitude } = await locateCentre(info);
    const [x, y] = (await loadProjection(crs)).forward([longitude, latitude]);
    const path = await writeDem(
      getPath(`${trackLatitude}.tif`),
      { crs, x: x - 15e3, y: y + 15e3, step: 200, size: 150 },
      computeRelief,
    );
    expect(await measureHeightError(info, [path])).toBeLessThan(0.1);
  });

  test('is read under a scene that contains the pole', async () => {
    const { radar, ...image } = createOrbitImage(0, 0);
    // Tilts the orbit about the y axis, until the centre of the scene lies on the north pole.
    const tilt = (await locateCentre(createOrbitImage(90, 0))).latitude - 90;
    const [cosine, sine] = [Math.cos, Math.sin].map((apply) => apply((tilt * Math.PI) / 180));
    const rotate = ([x, y, z]: readonly number[]) =>
      [x, cosine * y + sine * z, cosine * z - sine * y] as const;
    const stateVectors = radar.orbit.stateVectors
      .map(({ seconds }) => computeState(89.94, 0, seconds))
      .map(({ seconds, position, velocity }) => ({
        seconds,
        position: rotate(position),
        velocity: rotate(velocity),
      }));
    const info = { ...image, radar: { ...radar, orbit: { ...radar.orbit, stateVectors } } };
    expect(await computeFootprint(info)).toMatchObject({ north: 90, west: -180, east: 180 });
    const path = await writeDem(
      getPath('pole.tif'),
      { crs: 'EPSG:3413', x: -2e4, y: 2e4, step: 200, size: 200 },
      computeRelief,
    );
    expect(await measureHeightError(info, [path])).toBeLessThan(0.1);
  });

  const info = createOrbitImage(0, 70);
  const extent = { x: 74, y: 0.3, step: 0.002, size: 250 };

  test('gives NaN in a void and beyond its edge, and heights elsewhere', async () => {
    const centre = await locateCentre(info);
    const isMissing = (latitude: number, longitude: number) =>
      latitude > 0.1 || Math.abs(longitude - centre.longitude) < 0.01;
    const path = await writeDem(
      getPath('voids.tif'),
      { ...extent, y: 0.1 },
      (latitude, longitude) =>
        isMissing(latitude, longitude)
          ? latitude > 0.05
            ? -32768
            : -999
          : computeRelief(latitude, longitude),
    );
    const actual = await locatePixels(
      info,
      await openTerrain({ files: [path], datum: 'ellipsoid' }, info),
      PIXELS,
    );
    const expected = await locatePixels(
      info,
      { ...createConstantTerrain(1500), getHeight: computeRelief },
      PIXELS,
    );
    const checked = expected.flatMap(({ latitude, longitude }, index) => {
      const isNearEdge = [-0.002, 0.002].some(
        (shift) =>
          isMissing(latitude + shift, longitude + shift) !== isMissing(latitude, longitude),
      );
      return isNearEdge
        ? []
        : [[isMissing(latitude, longitude), Number.isNaN(actual[index].height)]];
    });
    expect(checked.filter(([isExpected]) => isExpected).length).toBeGreaterThan(100);
    expect(checked.filter(([isExpected, isActual]) => isExpected !== isActual)).toEqual([]);
  });

  test('above the geoid is raised by its undulation, and one of unknown datum is refused', async () => {
    const files = [
      await writeDem(getPath('Copernicus_DSM_COG_10_N00_00_E074_00_DEM.tif'), extent, () => 100),
    ];
    // PROJ's egm96_15.gtx at this node.
    expect((await openTerrain({ files }, info)).getHeight(0, 74.25)).toBeCloseTo(100 - 97.11, 1);
    expect((await openTerrain({ files, datum: 'ellipsoid' }, info)).getHeight(0, 74.25)).toBe(100);
    const unnamed = await writeDem(getPath('dem.tif'), extent, () => 100);
    await expect(openTerrain({ files: [unnamed] }, info)).rejects.toThrow(
      /dem.tif .* \(--dem-datum\) to geoid/,
    );
  });

  test('of another place is refused with the tiles that the scene needs', async () => {
    const files = [await writeDem(getPath('other.tif'), { ...extent, x: 8, size: 20 }, () => 100)];
    await expect(openTerrain({ files }, info)).rejects.toThrow(
      /other.tif has no height under scene.* N00_00_E074_00/,
    );
  });

  test('moves points given by latitude and longitude to their pixels', async () => {
    const terrain = { ...createConstantTerrain(1500), getHeight: computeRelief };
    const located = applyTerrain(info, terrain);
    const { latitude, longitude } = (await createSensorModel(located.geolocation!)).toLatLon(
      pair(333, 1234),
    );
    const [{ centre }] = await readPoints(
      'sites.csv',
      `name,latitude,longitude\na,${latitude},${longitude}`,
      located,
    );
    expect(centre).toEqual({ azimuth: expect.closeTo(333, 2), range: expect.closeTo(1234, 2) });
    const [position] = await locatePixels(info, terrain, [pair(333, 1234)]);
    expect([latitude, longitude]).toEqual([position.latitude, position.longitude]);
  });
});

test.each([
  ['demLat_N45_N47_Lon_E007_E009.dem', 'geoid'],
  ['demLat_N45_N47_Lon_E007_E009.dem.wgs84', 'ellipsoid'],
  ['output_SRTMGL1.tif', 'geoid'],
  ['output_SRTMGL1_E.tif', 'ellipsoid'],
  ['41_16_32m_v4.1_dem.tif', 'ellipsoid'],
  ['N46E008_wgs84.tif', undefined],
])('the name %s gives the datum %s', (name, expected) => {
  expect(findDatumInName(name)).toBe(expected);
});

describe('an orbit file', () => {
  const info = createOrbitImage(40, 10);
  function writeOrbitFile(name: string, longitude: number, firstSeconds: number): string {
    const records = Array.from({ length: 40 }, (_, index) => {
      const { seconds, position, velocity } = computeState(
        40,
        longitude,
        firstSeconds + 10 * index,
      );
      const time = new Date(info.radar.orbit.epochMs + 1000 * seconds)
        .toISOString()
        .replace('Z', '000');
      const fields = ['X', 'Y', 'Z', 'VX', 'VY', 'VZ'].map(
        (tag, axis) => `<${tag} unit="m">${[...position, ...velocity][axis]}</${tag}>`,
      );
      return `<OSV>\n<TAI>TAI=2001-01-01T00:00:00.000000</TAI><UTC>UTC=${time}</UTC>${fields.join('\n')}</OSV>`;
    });
    writeFileSync(
      getPath(name),
      `<Earth_Explorer_File>${records.join('\n')}</Earth_Explorer_File>`,
    );
    return getPath(name);
  }

  test('is chosen from a directory by its time, its satellite and its accuracy', async () => {
    mkdirSync(getPath('orbits'));
    writeOrbitFile('orbits/S1A_AUX_POEORB_V20240101T225942_20240103T005942.EOF', 100, -200);
    writeOrbitFile('orbits/S1B_AUX_RESORB_V20240101T225942_20240102T015942.EOF', 10, -200);
    writeOrbitFile('orbits/S1B_XUX_POEORB_V20240101T225942_20240103T005942.EOF', 10.0001, -200);
    const replaced = await applyOrbitFiles(info, [getPath('orbits')]);
    expect(replaced.radar!.orbit.fileName).toMatch(/^S1B_XUX_POEORB/);
    expect(
      (await locateCentre(replaced)).longitude - (await locateCentre(info)).longitude,
    ).toBeCloseTo(0.0001, 7);
  });

  test('that misses the acquisition, or is of another satellite, is refused', async () => {
    await expect(applyOrbitFiles(info, [writeOrbitFile('late.EOF', 10, 3600)])).rejects.toThrow(
      'The orbit late.EOF does not cover scene: its state vectors span 2024-01-02T01:00:00 to 2024-01-02T01:06:30',
    );
    await expect(applyOrbitFiles(info, [writeOrbitFile('other.EOF', 11, -200)])).rejects.toThrow(
      'another satellite',
    );
  });
});

test('a GMTSAR image has the orbit of its LED file, unless it was aligned', async () => {
  const lines = Array.from({ length: 9 }, (_, index) => {
    const { position, velocity } = computeState(40, 10, 10 * index - 40);
    return [2024, 1, 21_560 + 10 * index, ...position, ...velocity].join(' ');
  });
  writeFileSync(getPath('a.LED'), ['9 2024 1 21560 10', ...lines].join('\n'));
  writeFileSync(getPath('a.SLC'), new Uint8Array(4 * 8 * 8));
  const header = `num_rng_bins = 8\nnum_lines = 8\nSC_identity = 10\nSC_clock_start = 2024001.25\nPRF = 500\nnear_range = 850000\nrng_samp_rate = ${299_792_458 / 4.6}\nled_file = a.LED\n`;
  writeFileSync(getPath('a.PRM'), header);
  const [actual, expected] = await Promise.all(
    [(await openRaster(getPath('a.PRM'))).info, createOrbitImage(40, 10)].map(locateCentre),
  );
  expect(
    Math.hypot(actual.x - expected.x, actual.y - expected.y, actual.z - expected.z),
  ).toBeLessThan(0.01);
  writeFileSync(getPath('a.PRM'), `${header}sub_int_a = 0.4\n`);
  expect((await openRaster(getPath('a.PRM'))).info.radar).toBeUndefined();
});

test.each([
  'EPSG:26714',
  'EPSG:23031',
  'EPSG:4230',
  '+proj=utm +zone=31 +ellps=intl',
  '+proj=utm +zone=14 +datum=NAD27',
])('%s, which no single datum shift locates, is refused', async (crs) => {
  await expect(loadProjection(crs)).rejects.toThrow(/datum shift|within 10 m/);
});

test.each(['', ' ', '0x10'])('--dem-height refuses %j', (text) => {
  expect(() => readRunFlags(['--dem-height', text])).toThrow(/--dem-height must be a number/);
});
