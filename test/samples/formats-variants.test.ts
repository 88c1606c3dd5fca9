import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { ZERO } from '../../src/core/axes';
import { createSensorModel } from '../../src/geometry/sensor-model';
import { openRaster } from '../../src/node/open-raster';
import { readPixels64 } from '../../src/io/rasters/decode';
import { createTempDirectory } from '../support/temp-directory';

interface Case {
  readonly name: string;
  readonly dataset?: string;
  readonly info?: object;
  readonly firstPixel?: { latitude: number; longitude: number };
}

const directory = createTempDirectory();
const script = resolve(import.meta.dirname, 'formats-variants.py');
const cases = JSON.parse(
  execFileSync('/usr/bin/python3', [script, directory], { encoding: 'utf8' }),
) as Case[];

it.each(cases)('reads $name as it was written', async ({ name, dataset, info = {} }) => {
  const raster = await openRaster(join(directory, name), { dataset });
  const expected = new Float64Array(
    new Uint8Array(readFileSync(join(directory, `${name}.expected`))).buffer,
  );
  const read = await readPixels64(raster);
  expect(read.length).toBe(expected.length);
  expect(read.findIndex((value, index) => !Object.is(value, expected[index]))).toBe(-1);
  expect(raster.info).toMatchObject(info);
});

it.each(cases.filter(({ firstPixel }) => firstPixel))(
  'geolocates $name as GDAL does',
  async ({ name, firstPixel }) => {
    const { geolocation } = (await openRaster(join(directory, name))).info;
    const { latitude, longitude } = (await createSensorModel(geolocation!)).toLatLon(ZERO);
    // A millionth of a degree is 11 cm.
    expect(latitude).toBeCloseTo(firstPixel!.latitude, 6);
    expect(longitude).toBeCloseTo(firstPixel!.longitude, 6);
  },
);

it.each([
  ['scrambled.tif', 'scrambled.tif is big-endian with the floating-point predictor'],
  ['lzf.h5', 'lzf.h5 uses the HDF5 filter LZF'],
  ['other.h5', 'other.h5 is an HDF5 file other than a NISAR'],
])('rejects %s with the cause', async (name, cause) => {
  await expect(openRaster(join(directory, name))).rejects.toThrow(cause);
});
