import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { computeMedian } from '../../src/core/statistics';
import { DEFAULT_PARAMS } from '../../src/model/parameters';
import { createParamsFile } from '../../src/io/storage/params-file';
import { writeOutputs } from '../../src/node/write-outputs';
import { driftscope } from '../support/driftscope';
import { getSamplePath } from '../support/samples';
import { readBip, createTempDirectory } from '../support/temp-directory';

const cwd = createTempDirectory();
const getAmsterdamPath = (name: string) => getSamplePath('pairs/s1-snap-2023', name);
const AMSTERDAM = [
  '-r',
  getAmsterdamPath('20230319.slc'),
  '-s',
  getAmsterdamPath('20230331.slc.xml'),
];
const GRID = '--wh 32 --ww 48 --sh 4 --sw 4 --kh 20 --kw 64'.split(' ');

interface GdalBand {
  readonly name: string;
  readonly unit: string;
  readonly noData: string;
  readonly values: string[];
}

function readWithGdal(path: string): GdalBand[] {
  const script = `
import json, sys
from osgeo import gdal
gdal.UseExceptions()
data = gdal.Open(sys.argv[1])
bands = [data.GetRasterBand(n + 1) for n in range(data.RasterCount)]
print(json.dumps([{
  'name': b.GetDescription(), 'unit': b.GetUnitType(), 'noData': str(b.GetNoDataValue()),
  'values': [repr(float(v)) for v in b.ReadAsArray().ravel()]} for b in bands]))`;
  return JSON.parse(execFileSync('/usr/bin/python3', ['-c', script, path], { encoding: 'utf8' }));
}

const parseValues = (bands: GdalBand[]) => bands.map(({ values }) => values.map(Number));

async function runCli(...args: string[]): Promise<void> {
  const { code, stderr } = await driftscope(['run', ...args], { cwd });
  expect(code, stderr).toBe(0);
}

beforeAll(async () => {
  await writeOutputs(cwd, [
    createParamsFile('steps.json', { params: DEFAULT_PARAMS, steps: { minSnr: 1 } }),
  ]);
  const geometry = ['--full-geom', getAmsterdamPath('.'), '--out-geom', 'out'];
  await runCli(
    ...AMSTERDAM,
    ...GRID,
    '--params',
    'steps.json',
    '--op',
    'out/offset é&',
    ...geometry,
  );
});

test('GDAL reads every ISCE raster, through its .xml and through its .vrt', () => {
  const rasters = readdirSync(join(cwd, 'out')).filter((name) => /\.(bip|rdr)$/.test(name));
  expect(rasters).toHaveLength(13);
  for (const path of rasters.map((name) => join(cwd, 'out', name))) {
    const bands = readWithGdal(`${path}.vrt`);
    const expectedNoData = /(lat|lon|los)\.rdr$/.test(path) ? /^0(\.0)?$/ : /^nan$/;
    expect(bands.filter(({ name, noData }) => !name || !expectedNoData.test(noData))).toEqual([]);
    expect(parseValues(readWithGdal(path))).toEqual(parseValues(bands));
    if (path.endsWith('.bip')) expect(parseValues(bands)).toEqual(readBip(path, bands.length));
  }
  expect(readWithGdal(join(cwd, 'out/offset é&.bip.vrt'))).toMatchObject([
    { name: 'azimuth offset', unit: 'pixels' },
    { name: 'range offset', unit: 'pixels' },
  ]);
  const [latitude, longitude] = ['lat', 'lon'].map((name) =>
    computeMedian(parseValues(readWithGdal(join(cwd, `out/${name}.rdr`)))[0]),
  );
  expect([latitude, longitude]).toEqual([expect.closeTo(52.37, 0), expect.closeTo(4.9, 0)]);
});

test('GDAL reads the same offsets from the GeoTIFF', async () => {
  await runCli(...AMSTERDAM, ...GRID, '--format', 'geotiff');
  expect(parseValues(readWithGdal(join(cwd, 'offset.tif'))).slice(0, 2)).toEqual(
    readBip(join(cwd, 'out/offset é&.bip'), 2),
  );
});

test('a cuDenseOffsets.py line gives PyCuAmpcor’s offsets, in files of the same shape', async () => {
  const cases = JSON.parse(readFileSync(getSamplePath('pycuampcor/cases.json'), 'utf8'));
  const { reference, secondary, flags } = cases['amsterdam-deramp2'];
  const isceArguments = `${flags} --outprefix ./isce/offset --gpuid 0 --nstreams 2 --usemmap 1 --mmapsize 8 --fix-xml`;
  await runCli(
    '-r',
    getSamplePath(reference),
    '-s',
    getSamplePath(secondary),
    ...isceArguments.split(' '),
  );
  const actual = readBip(join(cwd, 'isce/offset.bip'), 1)[0];
  const expected = readBip(getSamplePath('pycuampcor/amsterdam-deramp2.bip'), 1)[0];
  expect(actual).toHaveLength(expected.length);
  const close = actual.filter((value, index) => Math.abs(value - expected[index]) <= 1 / 64 + 1e-6);
  expect(close.length / actual.length).toBeGreaterThanOrEqual(0.99);
});

test('--gross auto finds the sea ice’s drift, and keeps it in the offsets', async () => {
  const directory = getSamplePath('pairs/s1-sea-ice-2020');
  const [first, second] = readdirSync(directory)
    .sort()
    .map((name) => join(directory, name));
  await runCli(
    '-r',
    first,
    '-s',
    second,
    ...'--gross auto --sh 8 --sw 8 --kh 128 --kw 128 --op ice'.split(' '),
  );
  const [azimuth, range] = readBip(join(cwd, 'ice.bip'), 2).map((band) => computeMedian(band));
  expect(Math.hypot(azimuth - 36, range + 28)).toBeLessThan(3);
  expect(new Set(readBip(join(cwd, 'ice_gross.bip'), 1)[0])).toEqual(new Set([0]));
});
