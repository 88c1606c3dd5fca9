import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { openGeometry, writeGeometry } from '../../src/cli/geometry';
import { pair, ZERO } from '../../src/core/axes';
import { DEFAULT_PARAMS } from '../../src/model/parameters';
import type { WindowGrid } from '../../src/model/window-grid';
import { createIsceFiles } from '../../src/io/writers/isce-files';
import { createIsceRaster } from '../../src/io/writers/isce-raster';
import { writeOutputs } from '../../src/node/write-outputs';
import type { RasterInfo } from '../../src/model/raster';
import { createSyntheticField } from '../support/synthetic-field';
import { readBip, createTempDirectory } from '../support/temp-directory';

const directory = createTempDirectory();
const reference: RasterInfo = {
  name: 'ref.slc',
  format: 'ISCE',
  height: 2,
  width: 6,
  sampleType: 'CFloat32',
  byteOrder: 'little',
};
/** Centres at columns 0.5, 2.5 and 4.5. */
const grid: WindowGrid = {
  kind: 'grid',
  window: pair(2),
  start: ZERO,
  skip: pair(2),
  count: pair(1, 3),
};

test('geometry keeps 0 outside the bursts, and masks keep their classes', async () => {
  const rows = {
    lat: [0, 0, 0, 40, 41, 42],
    lon: [NaN, NaN, 0, 10, 11, 12],
    hgt: [0, 0, 0, 100, 100, 200],
    shadowMask: [0, 3, 3, 0, 1, 2],
    waterMask: [1, 0, 0, 1, 1, NaN],
  };
  await writeOutputs(
    join(directory, 'full'),
    Object.entries(rows).flatMap(([kind, row]) =>
      createIsceRaster(`${kind}.rdr.full`, pair(2, 6), [
        { name: kind, unit: '', values: Float32Array.of(...row, ...row) },
      ]),
    ),
  );
  const sampled: Record<string, number[]> = {};
  for (const raster of await openGeometry(join(directory, 'full'), reference)) {
    await writeGeometry(directory, raster, grid);
    [sampled[raster.kind]] = readBip(join(directory, `${raster.kind}.rdr`), 1);
  }
  expect(sampled).toEqual({
    lat: [0, 0, 41.5],
    lon: [0, 0, 11.5],
    hgt: [0, 50, 150],
    shadowMask: [3, 0, 2],
    waterMask: [0, 1, 0],
  });
  expect(readFileSync(join(directory, 'lat.rdr.vrt'), 'utf8')).toContain('<NoDataValue>0<');
});

test('the documented template gives MintPy the sigma of each axis', async () => {
  const { results } = createSyntheticField(grid, () => ({ azimuth: 1, range: 2 }));
  results.azimuthVariance.fill(0.25);
  results.rangeVariance.fill(4);
  const run = { reference, secondary: reference, params: DEFAULT_PARAMS, layout: grid, results };
  await writeOutputs(
    directory,
    createIsceFiles({ ...run, gross: ZERO, givenGross: ZERO }, 'offset'),
  );
  const template = readFileSync(
    join(import.meta.dirname, '../../docs/coming-from-isce.md'),
    'utf8',
  );

  // In MintPy's readfile.py no band is named *OffsetStd, so band 1 is read; stackDict.py then takes
  // the square root if the name ends in cov.bip.
  function loadSigmas(key: string): number[] {
    const name = basename(new RegExp(`mintpy.load.${key} *= (.+)`).exec(template)![1]);
    const header = readFileSync(join(directory, `${name}.xml`), 'utf8');
    const bandCount = Number(/"number_bands">\s*<value>(\d+)/.exec(header)![1]);
    const [band] = readBip(join(directory, name), bandCount);
    return name.endsWith('cov.bip') ? band.map(Math.sqrt) : band;
  }
  expect(loadSigmas('azOffStdFile')).toEqual([0.5, 0.5, 0.5]);
  expect(loadSigmas('rgOffStdFile')).toEqual([2, 2, 2]);
});
