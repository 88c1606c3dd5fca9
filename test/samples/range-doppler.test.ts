import { globSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { createRangeDopplerModel, GroundPosition } from '../../src/geometry/range-doppler';
import { readPixels64 } from '../../src/io/rasters/decode';
import { selectBurst } from '../../src/model/radar-geometry';
import { openRaster } from '../../src/node/open-raster';
import { locatePixels } from '../../src/index';
import { readGammaGeometry } from '../../src/io/drivers/processor-orbits';
import { HeaderFields, splitLines } from '../../src/io/headers/fields';
import { getSamplePath } from '../support/samples';

const TOLERANCE_PIXELS = 0.02;
const pixel = { ...pair(0, 0) };

test('the ground positions of ISCE project onto their pixels in an airborne RSLC', async () => {
  const directory = getSamplePath('field/winnipeg-geometry');
  const { info } = await openRaster(`${directory}/winnipeg.h5`);
  const [x, y, z] = await Promise.all(
    ['x', 'y', 'z'].map(async (name) =>
      readPixels64(await openRaster(`${directory}/topo_winnipeg/${name}.rdr`)),
    ),
  );
  const model = createRangeDopplerModel(info.radar!);
  let maxError = 0;
  for (let index = 0; index < x.length; index += 7) {
    model.project(new GroundPosition().setGeodetic(y[index], x[index], z[index]), pixel);
    maxError = Math.max(
      maxError,
      Math.hypot(
        pixel.azimuth - Math.floor(index / info.width),
        pixel.range - (index % info.width),
      ),
    );
  }
  expect(maxError).toBeLessThan(TOLERANCE_PIXELS);

  const indices = Array.from({ length: 600 }, (_, sample) => sample * 103);
  const locations = await locatePixels(
    await openRaster(`${directory}/winnipeg.h5`),
    { files: [`${directory}/winnipeg_dem.tif`], datum: 'ellipsoid' },
    indices.map((index) => pair(Math.floor(index / info.width), index % info.width)),
  );
  // From pixel to ground. The error is in pixels at its height.
  const errors = locations
    .map(({ latitude, longitude }, sample) => {
      const index = indices[sample];
      model.project(new GroundPosition().setGeodetic(latitude, longitude, z[index]), pixel);
      return Math.hypot(
        pixel.azimuth - Math.floor(index / info.width),
        pixel.range - (index % info.width),
      );
    })
    .sort((a, b) => a - b);
  expect(errors.at(-1)).toBeLessThan(TOLERANCE_PIXELS);
});

test('the grid points of Sentinel-1 annotations match in both directions', async () => {
  const paths = globSync(getSamplePath('{field,formats}/*/*.SAFE/annotation/*-slc-*.xml'));
  expect(paths).toHaveLength(3);
  for (const path of paths) {
    const radar = (await openRaster(path)).info.radar!;
    const points = readFileSync(path, 'utf8').split('<geolocationGridPoint>').slice(1);
    expect(points).toHaveLength(210);
    let maxError = 0;
    let maxDistance = 0;
    for (const point of points) {
      const [line, column, latitude, longitude, height] = [
        'line',
        'pixel',
        'latitude',
        'longitude',
        'height',
      ].map((key) => Number(new RegExp(`<${key}>(.*?)<`).exec(point)![1]));
      const { rowCount } = radar.bursts!;
      const expected = new GroundPosition().setGeodetic(latitude, longitude, height);
      createRangeDopplerModel(selectBurst(radar, Math.floor(line / rowCount))).project(
        expected,
        pixel,
      );
      maxError = Math.max(
        maxError,
        Math.hypot(pixel.azimuth - (line % rowCount), pixel.range - column),
      );
      const actual = new GroundPosition();
      createRangeDopplerModel(radar).locateAtHeight(line, column, height, actual);
      maxDistance = Math.max(
        maxDistance,
        Math.hypot(actual.x - expected.x, actual.y - expected.y, actual.z - expected.z),
      );
    }
    expect(maxDistance).toBeLessThan(0.1);
    expect(maxError).toBeLessThan(TOLERANCE_PIXELS);
  }
});

test('three corner reflectors project onto their peaks', async () => {
  const raster = await openRaster(getSamplePath('field/nisar-reflectors/calib_slc_pass1_5mhz.h5'));
  const { project } = createRangeDopplerModel(raster.info.radar!);
  const samples = await readPixels64(raster);
  const { height, width } = raster.info;
  const sinc = (x: number) => (x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x));
  const rows = readFileSync(
    getSamplePath('field/nisar-reflectors/REE_CORNER_REFLECTORS_INFO.csv'),
    'utf8',
  )
    .trim()
    .split('\n')
    .slice(1);
  expect(rows).toHaveLength(3);
  for (const line of rows) {
    const [, latitude, longitude, altitude] = line.split(',').map(Number);
    project(new GroundPosition().setGeodetic(latitude, longitude, altitude), pixel);
    const [row, column] = [Math.round(pixel.azimuth), Math.round(pixel.range)];
    for (const [axis, length, start, stride] of [
      ['azimuth', height, column, width],
      ['range', width, row * width, 1],
    ] as const) {
      const getValue = (index: number, part: number) =>
        samples[2 * (start + index * stride) + part];
      // The Doppler centroid, from the phase step across the peak, centres the interpolator's band.
      const first = Math.floor(pixel[axis]);
      const getPhase = (index: number) => Math.atan2(getValue(index, 1), getValue(index, 0));
      const carrier = getPhase(first + 1) - getPhase(first);
      const computePower = (position: number) => {
        let [real, imaginary] = [0, 0];
        for (let index = 0; index < length; index++) {
          const weight =
            sinc(position - index) * Math.hypot(getValue(index, 0), getValue(index, 1));
          real += weight * Math.cos(getPhase(index) - carrier * index);
          imaginary += weight * Math.sin(getPhase(index) - carrier * index);
        }
        return Math.hypot(real, imaginary);
      };
      const shifts = Array.from({ length: 501 }, (_, step) => (step - 250) / 500);
      const powers = shifts.map((shift) => computePower(pixel[axis] + shift));
      expect(Math.abs(shifts[powers.indexOf(Math.max(...powers))])).toBeLessThan(TOLERANCE_PIXELS);
    }
  }
});

test.each([
  ['20151127_VV.slc.par', true],
  ['output_20170411.slc.par', true],
  ['test_alos.slc.par', true],
  ['20151127_VV_IW1.slc.par', false],
])('the GAMMA header %s locates its centre to a metre: %s', (name, isContinuous) => {
  const entries = splitLines(readFileSync(getSamplePath('formats/gamma', name), 'utf8'), {
    separator: /:/,
    comment: /#/,
  });
  const fields = new HeaderFields(name, entries);
  const radar = readGammaGeometry(fields);
  expect(radar !== undefined).toBe(isContinuous);
  expect(readGammaGeometry(new HeaderFields('a.rslc.par', entries))).toBeUndefined();
  if (!radar) return;
  const [latitude, longitude, seconds, range] = [
    'center_latitude',
    'center_longitude',
    'center_time',
    'center_range_slc',
  ].map((key) => fields.number(key)!);
  // The header omits the height of its centre, so the centre's range gives it, and its time is checked.
  const { project } = createRangeDopplerModel(radar);
  let height = 0;
  for (let step = 0; step < 10; step++) {
    project(new GroundPosition().setGeodetic(latitude, longitude, height), pixel);
    height += radar.nearRangeMetres + pixel.range * radar.rangeSpacingMetres - range;
  }
  expect(Math.abs(height)).toBeLessThan(1000);
  const rowError = pixel.azimuth - (seconds - radar.firstLineSeconds) / radar.lineIntervalSeconds;
  expect(Math.abs(rowError) * fields.number('azimuth_pixel_spacing')!).toBeLessThan(1);
});
