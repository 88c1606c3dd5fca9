import { globSync } from 'node:fs';
import { expect, test } from 'vitest';
import { AXES, pair } from '../../src/core/axes';
import { computeMedian } from '../../src/core/statistics';
import { checkPairSampling } from '../../src/geometry/alignment';
import { findElements, findText, readXml } from '../../src/io/headers/xml';
import { countStatuses } from '../../src/model/offset-field';
import { parseParams } from '../../src/model/parameters';
import { createConstantTerrain } from '../../src/model/terrain';
import { createDiskFileSet } from '../../src/node/files';
import { openRaster } from '../../src/node/open-raster';
import { openTerrain } from '../../src/node/open-terrain';
import { listBurstPairs } from '../../src/pipeline/partition/burst-pairs';
import { runPair } from '../../src/pipeline/run-pair';
import { getTestEngine } from '../support/gpu';
import { getSamplePath } from '../support/samples';

const NARROW = 'formats/nisar-rslc/SanAnd_129.h5';
const WIDE = 'field/uavsar-two-bandwidths/SanAnd_138.h5';

test.each([
  [NARROW, WIDE],
  [WIDE, NARROW],
])('one UAVSAR pass at two bandwidths has no motion from %s to %s', async (...paths) => {
  const [reference, secondary] = await Promise.all(
    paths.map((path) => openRaster(getSamplePath(path), { dataset: 'A HH' })),
  );
  const files = [getSamplePath('field/uavsar-two-bandwidths/SanAnd_dem.tif')];
  const terrain = await openTerrain({ files, datum: 'ellipsoid' }, reference.info);
  const params = parseParams({ search: pair(4), skip: pair(32, 48) });
  const { results } = await runPair(
    await getTestEngine(),
    { reference, secondary, terrain },
    { params },
  );
  expect(countStatuses(results.status).ok).toBe(results.status.length);
  for (const axis of AXES) expect(Math.abs(computeMedian([...results[axis]]))).toBeLessThan(0.03);
});

const listProducts = (pattern: string) => globSync(getSamplePath(`${pattern}/*.SAFE`)).sort();

test('the bursts of two Sentinel-1 dates have the offsets of an independent solution', async () => {
  const products = listProducts('field/s1-two-date-annotation');
  const [reference, secondary] = await Promise.all(
    products.map((path) => openRaster(path, { dataset: 'joined' })),
  );
  const [annotation] = globSync(`${products[0]}/annotation/*.xml`);
  const root = await readXml(await createDiskFileSet([annotation]).open(annotation));
  const offsets = { azimuth: [] as number[], range: [] as number[] };
  for (const point of findElements(
    root,
    'geolocationGrid/geolocationGridPointList/geolocationGridPoint',
  )) {
    const [line, column, height] = ['line', 'pixel', 'height'].map((key) =>
      Number(findText(point, key)),
    );
    const pairs = (await listBurstPairs(await getTestEngine(), {
      reference,
      secondary,
      terrain: createConstantTerrain(height),
    }))!;
    const rowCount = pairs[0].reference.rect.height;
    const offset = { azimuth: NaN, range: NaN };
    pairs[Math.floor(line / rowCount)].warp!.getOffset(line % rowCount, column, offset);
    for (const axis of AXES) offsets[axis].push(offset[axis]);
  }
  // The minimum, median and maximum over the annotation's grid, from the samples' manifest.
  const expected = { azimuth: [-2.0406, 0.104, 1.1884], range: [5.0627, 6.0998, 7.12] };
  for (const axis of AXES) {
    const actual = [
      Math.min(...offsets[axis]),
      computeMedian(offsets[axis]),
      Math.max(...offsets[axis]),
    ];
    actual.forEach((value, index) => expect(value).toBeCloseTo(expected[axis][index], 2));
  }
});

test('Sentinel-1 products of two tracks are refused', async () => {
  const [reference, secondary] = await Promise.all(
    ['field/s1-two-date-annotation', 'formats/sentinel1-safe'].map((directory) =>
      openRaster(listProducts(directory)[0]),
    ),
  );
  expect(() => checkPairSampling(reference.info, secondary.info)).toThrow(
    'are from different tracks (relative orbits 52 and 171)',
  );
});
