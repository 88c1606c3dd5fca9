import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import * as browser from '../../src/browser';
import { openImageArgument } from '../../src/cli/image-argument';
import {
  addTerrain,
  convertUnits,
  locatePixels,
  openRaster,
  pair,
  readPixels,
  readResults,
  resultAt,
  windowCentre,
} from '../../src/index';
import { parseCommandLine } from '../../src/io/command-line/parse-command-line';
import { formatDenseOffsetsCommand } from '../../src/io/command-line/write-command-line';
import { getSamplePath } from '../support/samples';
import { createTempDirectory } from '../support/temp-directory';

const directory = createTempDirectory();
const matchOffset = (azimuth: number, range: number) => ({
  status: 'ok',
  azimuth: expect.closeTo(azimuth, 3),
  range: expect.closeTo(range, 3),
});

beforeAll(() => {
  execFileSync('/usr/bin/python3', ['test/samples/other-results.py', directory]);
});

test('the layers of a ROFF are runs with common centres, in pixels', async () => {
  const runs = await readResults(join(directory, 'roff.h5'));
  expect(runs.map(({ layout }) => layout)).toMatchObject([
    { start: pair(50) },
    { start: pair(34) },
  ]);
  expect([0, 1, 3].map((index) => resultAt(runs[1].results, index))).toMatchObject([
    matchOffset(5, 7),
    matchOffset(7, 7),
    { status: 'no-data' },
  ]);
});

// Both hold 40 m along x and 80 m along y, and a pixel is 30 m.
test.each(['autorift.nc', 'geo.tif'])('%s opens from a path and from a File', async (name) => {
  const path = join(directory, name);
  const runs = [
    await readResults(path),
    await browser.readResults([new File([readFileSync(path)], name)]),
  ];
  for (const [{ results }] of runs)
    expect([0, 3].map((index) => resultAt(results, index))).toMatchObject([
      matchOffset(-80 / 30, 40 / 30),
      { status: 'no-data' },
    ]);
});

describe('a map that is sampled on a radar pair', () => {
  const terrain = { height: 0, datum: 'ellipsoid' } as const;
  async function readOnPair(name: string) {
    const path = getSamplePath('formats/nisar-rslc/SanAnd_129.h5');
    const reference = await openRaster(path, { dataset: 'A HH' });
    const images = await addTerrain({ reference, secondary: reference }, terrain);
    const [run] = await readResults(join(directory, name), images, {
      search: pair(4),
      skip: pair(32),
    });
    return { run, reference };
  }

  test('gives a GOFF’s metres under each window, in lines and samples', async () => {
    const { run, reference } = await readOnPair('goff.h5');
    const { lineIntervalSeconds, rangeSpacingMetres } = reference.info.radar!;
    const centres = [0, 5].map((index) => windowCentre(run.layout, index));
    const locations = await locatePixels(reference, terrain, centres);
    expect([0, 5].map((index) => resultAt(run.results, index))).toMatchObject(
      locations.map((location) => ({
        azimuth: expect.closeTo(-3 / 200 / lineIntervalSeconds, 4),
        range: expect.closeTo((1000 * (location!.longitude + 118.44)) / rangeSpacingMetres, 1),
      })),
    );
    await expect(readResults(join(directory, 'goff.h5'))).rejects.toThrow(
      'Open its reference RSLC (2018-10-11)',
    );
  });

  test('gives back its motion, turned from the grid’s north to true north', async () => {
    const { run } = await readOnPair('radar.tif');
    const { azimuth: north, range: east } = await convertUnits(run, {
      unit: 'ground-m',
      zero: 'motion',
    });
    // The grid's north lies 0.8 degrees west of true north there.
    const angle = Math.atan2(40, 80) - (0.8 * Math.PI) / 180;
    expect(Math.atan2(east[0], north[0])).toBeCloseTo(angle, 2);
    expect(Math.hypot(east[0], north[0]) / Math.hypot(40, 80)).toBeCloseTo(1, 2);
  });
});

test('any HDF5 dataset opens by name, and a raw file by --width', async () => {
  const path = join(directory, 'roff.h5');
  const dataset = '/science/LSAR/ROFF/swaths/frequencyA/pixelOffsets/HH/layer1/slantRangeOffset';
  expect([...(await readPixels(await openRaster(`HDF5:"${path}":${dataset}`)))]).toEqual([
    35,
    35,
    35,
    NaN,
  ]);
  await expect(openRaster(`HDF5:${path}:/absent`)).rejects.toThrow('no two-dimensional dataset');
  const raw = join(directory, 'image.slc');
  writeFileSync(raw, new Float32Array(24).fill(1));
  const { datasets } = await openImageArgument(raw, { width: 4 });
  expect(datasets[0].info).toMatchObject({ height: 3, width: 4, sampleType: 'CFloat32' });
});

test.each([
  ['--drmp 1 --drmp-axis 0 --wf 1', { method: 'ampcor', derampAxis: 'azimuth' }],
  ['--alg 2 --drmp 1 --nwac 0 --reader raw --length 3 --width 4', { method: 'coherent' }],
])('a dense_offsets line with %s is pasted and copied', (flags, expected) => {
  const { params } = parseCommandLine(
    `python -m pycuampcor.dense_offsets --op dense_offsets ${flags}`,
  );
  expect(params).toMatchObject(expected);
  expect(parseCommandLine(formatDenseOffsetsCommand({ params }).text).params).toMatchObject(
    expected,
  );
});
