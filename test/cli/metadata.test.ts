import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { beforeAll, expect, test } from 'vitest';
import { runCommand } from '../../src/cli/run';
import { pair } from '../../src/core/axes';
import { simulatePair } from '../../src/simulate/simulate';
import { writeFiles } from '../support/containers/files';
import { getTestEngine } from '../support/gpu';
import { createTempDirectory } from '../support/temp-directory';
import { writePair } from '../support/simulated';

const directory = createTempDirectory();
const IMAGES = ['-r', join(directory, 'ref.slc'), '-s', join(directory, 'sec.slc')];
const GRID =
  '--gross 0 --wh 32 --ww 32 --sh 5 --sw 5 --kh 30 --kw 20 --mm 19 --nwd 2 --nwa 3'.split(' ');
const FILL_VALUE = -9999;

async function runToCsv(name: string, args: readonly string[]) {
  const outputPrefix = join(directory, name);
  await runCommand([...GRID, '--format', 'csv', '--op', outputPrefix, ...args], {
    engine: await getTestEngine(),
    isQuiet: true,
  });
  const text = readFileSync(`${outputPrefix}.csv`, 'utf8');
  return Papa.parse<Record<string, string>>(text, { header: true, skipEmptyLines: true }).data;
}

beforeAll(async () => {
  const scene = simulatePair({ size: pair(128), coherence: 0.95, offset: pair(0, 1) });
  // Rows 0 to 44 cover most of the first row of windows and none of the second.
  for (let index = 0; index < 45 * 128; index++) scene.reference.set([FILL_VALUE, 0], 2 * index);
  await writePair(directory, scene, 'isce');
});

test('flags give the metadata that ISCE’s files lack', async () => {
  await expect(runToCsv('none', [...IMAGES, '--unit', 'm/day'])).rejects.toThrow(
    /pixel spacing, the incidence angle and both dates.*--spacing/,
  );
  const flags =
    '--unit m/day --spacing 14,2.3 --incidence 39 --reference-date 2022-04-14T10:22 ' +
    `--secondary-date 2022-04-26 --nodata ${FILL_VALUE}`;
  const rows = await runToCsv('flags', [...IMAGES, ...flags.split(' ')]);
  expect(rows.map(({ status }) => status).join()).toBe('no-data,no-data,no-data,ok,ok,ok');
  expect(Number(rows[4].ground_range_velocity_m_per_day)).toBeCloseTo(0.305, 1);
  expect(rows[0].interval_days).toBe('12');
});

test('a parameters file gives it too, and flags take precedence', async () => {
  const metadata = { spacing: pair(14, 2.3), incidence: 39 };
  writeFiles(directory, {
    'params.json': JSON.stringify({ format: 'driftscope-params', version: 1, metadata }),
  });
  const flags = ['--params', join(directory, 'params.json'), '--incidence', '30'];
  const [firstRow] = await runToCsv('saved', [...IMAGES, ...flags, '--unit', 'ground-m']);
  expect(Number(firstRow.ground_range_spacing_m)).toBeCloseTo(4.6);
});

test('a date is refused with --pairs', async () => {
  await expect(
    runToCsv('list', ['--pairs', join(directory, 'pairs.txt'), '--secondary-date', '2022-04-26']),
  ).rejects.toThrow(/apply to one pair, not to --pairs/);
});

test('GMTSAR images of 32 and 16 MHz are refused, also with --spacing', async () => {
  const paths = [32, 16].map((megahertz) => {
    const name = `rate${megahertz}`;
    writeFiles(directory, {
      [`${name}.SLC`]: new Uint8Array(4 * 128 * 128),
      [`${name}.PRM`]: `num_rng_bins = 128\nnum_lines = 128\nrng_samp_rate = ${megahertz}000000\nSLC_file = ${name}.SLC\n`,
    });
    return join(directory, `${name}.PRM`);
  });
  await expect(
    runToCsv('rates', ['-r', paths[0], '-s', paths[1], '--spacing', '3,4.68']),
  ).rejects.toThrow(/4\.684 m in rate32\.SLC and 9\.369 m in rate16\.SLC/);
});

test('metres are refused if the coordinate system is not supported', async () => {
  writeFiles(directory, {
    'unknown-crs.vrt': `<VRTDataset rasterXSize="128" rasterYSize="128">
      <SRS>EPSG:4087</SRS><GeoTransform>0, 10, 0, 0, 0, -10</GeoTransform>
      <VRTRasterBand dataType="CFloat32" band="1" subClass="VRTRawRasterBand">
        <SourceFilename relativeToVRT="1">sec.slc</SourceFilename>
      </VRTRasterBand></VRTDataset>`,
  });
  const path = join(directory, 'unknown-crs.vrt');
  await expect(runToCsv('crs', ['-r', path, '-s', path, '--unit', 'ground-m'])).rejects.toThrow(
    /EPSG:4087/,
  );
});
