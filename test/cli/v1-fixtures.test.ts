import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runCommand } from '../../src/cli/run';
import { STATUS_NAMES } from '../../src/model/offset-field';
import { getTestEngine } from '../support/gpu';
import { readBip, createTempDirectory } from '../support/temp-directory';
import {
  computeMaxDifference,
  getFixturePath,
  GOLDEN_TOLERANCE_PX,
  parseCsvRows,
  readFixtureText,
} from '../support/v1-fixtures';

const outputDirectory = createTempDirectory();
const IMAGES = ['-r', getFixturePath('images/ref.slc'), '-s', getFixturePath('images/sec.slc')];
const GRID = '--wh 32 --ww 32 --sh 8 --sw 8 --kh 22 --kw 22'.split(' ');

async function runCli(name: string, flags: readonly string[]): Promise<void> {
  const stderrSpy = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => stderrSpy.mockRestore());
  const args = [...IMAGES, ...flags, '--op', join(outputDirectory, name, 'offset')];
  expect(await runCommand(args, { engine: await getTestEngine() })).toBe(0);
}

function runWithParamsFile(name: string, ...flags: string[]): Promise<void> {
  return runCli(name, ['--params', getFixturePath(`params/${name}.json`), ...flags]);
}

/** The samples of a raster that was just written, and those of its fixture. */
function readSamples(name: string, fileName: string): [actual: number[], expected: number[]] {
  return [
    readBip(join(outputDirectory, name, fileName), 1)[0],
    readBip(getFixturePath(`results/${name}/${fileName}`), 1)[0],
  ];
}

function expectGoldenRasters(name: string, stem = 'offset'): void {
  const [statuses, expectedStatuses] = readSamples(name, `${stem}_status.bip`);
  // Version 1 had five statuses, which its quality flags followed.
  expect(statuses).toEqual(
    expectedStatuses.map((code) => (code < 5 ? code : code - 5 + STATUS_NAMES.length)),
  );
  expect(computeMaxDifference(...readSamples(name, `${stem}.bip`))).toBeLessThanOrEqual(
    GOLDEN_TOLERANCE_PX,
  );
}

test.each(['precise', 'coherent', 'ampcor'])('--method %s gives its v1 result', async (method) => {
  // The CLI of version 1 did not check for a bulk shift, and this pair has one.
  await runCli(method, [...GRID, '--method', method, '--gross', '0']);
  expectGoldenRasters(method);
  for (const fileName of ['offset_snr.bip', 'offset_peak.bip']) {
    const [values, expected] = readSamples(method, fileName);
    const ratios = values.map((value, index) => value / expected[index]);
    expect(computeMaxDifference(ratios, Array(25).fill(1)), fileName).toBeLessThan(0.01);
  }
});

test.each(['constant', 'bulk', 'auto', 'file', 'tie-points', 'result'])(
  'a v1 parameters file with gross offset kind %s gives its v1 result',
  async (kind) => {
    const name = `gross-${kind}`;
    await runWithParamsFile(name);
    expectGoldenRasters(name);
    expect(computeMaxDifference(...readSamples(name, 'offset_gross.bip'))).toBe(0);
  },
);

test('a v1 parameters file with steps gives its v1 filtered result', async () => {
  await runWithParamsFile('steps-units', '--unit', 'px');
  expectGoldenRasters('steps-units', 'offset_filtered');
});

test('a v1 parameters file with points gives its v1 table', async () => {
  await runWithParamsFile('points');
  const rows = parseCsvRows(readFileSync(join(outputDirectory, 'points/offset.csv'), 'utf8'));
  const expectedRows = parseCsvRows(readFixtureText('results/points/offset.csv'));
  expect(rows).toMatchObject(
    expectedRows.map(({ name, row, column, status }) => ({ name, row, column, status })),
  );
  const [offsets, expectedOffsets] = [rows, expectedRows].map((table) =>
    table.flatMap((row) => [row.azimuth_offset_px, row.range_offset_px].map(Number)),
  );
  expect(computeMaxDifference(offsets, expectedOffsets)).toBeLessThanOrEqual(GOLDEN_TOLERANCE_PX);
});

test('--gross-result reads a v1 result', async () => {
  const earlierResult = getFixturePath('results/gross-constant/offset.bip');
  await runCli('followed', [...GRID, '--method', 'precise', '--gross-result', earlierResult]);
  const [azimuth, range] = readBip(join(outputDirectory, 'followed/offset_gross.bip'), 2);
  expect([azimuth[7], range[7]]).toEqual([3, -5]);
});
