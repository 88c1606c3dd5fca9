import { writeFile } from 'node:fs/promises';
import type { Page } from '@playwright/test';
import Papa from 'papaparse';
import { pair, type AxisPair } from '../../src/core/axes';
import { simulatePair } from '../../src/simulate/simulate';
import type { AppPage } from '../support/app-page';
import { expect, test } from '../support/browser';
import { InspectorPage } from '../support/inspector-page';
import { MapPage } from '../support/map-page';
import { writeImage, writePair } from '../support/simulated';

async function open(app: AppPage, offset: AxisPair): Promise<void> {
  const scene = simulatePair({ size: pair(256), offset });
  await app.openPair(await writePair(test.info().outputPath(), scene, 'envi'));
  await app.setPairs({ Window: 32, Search: 6, Skip: 32 });
}

async function writeOutputFile(name: string, content: string | Uint8Array): Promise<string> {
  await writeFile(test.info().outputPath(name), content);
  return test.info().outputPath(name);
}

function choose(page: Page, name: string, label: string) {
  return page.getByRole('combobox', { name, exact: true }).selectOption({ label });
}

async function exportCsvRows(app: AppPage) {
  const text = (await app.export(/^CSV/)).bytes.toString();
  return Papa.parse<Record<string, number | string | null>>(text, {
    header: true,
    dynamicTyping: true,
    skipEmptyLines: true,
  }).data;
}

async function filterOkRows(app: AppPage) {
  return (await exportCsvRows(app)).filter(({ status }) => status === 'ok');
}

test('a bulk shift is applied with a note, and velocity waits for a reference offset', async ({
  app,
  page,
}) => {
  await open(app, pair(40, -15));
  // The first preview precedes the check, and is updated with its result.
  await expect
    .poll(() => new InspectorPage(app).read('Offset'))
    .toEqual({
      azimuth: expect.closeTo(40, 0),
      range: expect.closeTo(-15, 0),
    });
  await app.run();
  await expect(app.section('Run')).toContainText('bulk shift of (+40, −15) px');

  await app.showTab('Layers');
  await choose(page, 'Unit', 'Metres per day');
  await expect(app.section('Units')).toContainText(
    'need the reference’s pixel spacing, the incidence angle and both dates',
  );
  await app.button('Enter metadata').click();
  await app.button('Edit the secondary’s date and spacing').click();
  await page.getByLabel('Date', { exact: true }).fill('2024-01-13');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toHaveCount(0);
  await app.button('Edit the reference’s date and spacing').click();
  await page.getByLabel('Date', { exact: true }).fill('2024-01-01');
  await app.fill('Azimuth spacing', 14);
  await app.fill('Range spacing', 2.3);
  await app.fill('Incidence', 39);
  await page.keyboard.press('Escape');

  await app.showTab('Layers');
  await expect(app.section('Units')).toContainText('need a reference offset');
  expect(Object.keys((await filterOkRows(app))[0]).join()).not.toContain('velocity');
  await choose(page, 'Reference offset', 'The scene’s median');
  await expect(app.section('Units')).toContainText('over 12 days');
  const rows = await filterOkRows(app);
  expect(rows).toHaveLength(30);
  for (const row of rows) {
    expect(row).toMatchObject({
      azimuth_offset_px: expect.closeTo(40, 0),
      speed_m_per_day: expect.closeTo(0, 0),
    });
  }
  expect((await exportCsvRows(app))[0].zero).toMatch(/^scene median/);
  expect((await app.export(/^GeoTIFF/)).bytes.toString()).toContain('scene median: azimuth');
  await app.expectAccessible();

  await app.button('Undo the bulk shift').click();
  await app.run();
  await expect(app.section('Run')).toContainText(': 0 of 36 windows ok');
});

test('a retyped date keeps its time of day', async ({ app, page }, { outputDir }) => {
  const size = pair(128);
  const { reference, secondary } = simulatePair({ size, offset: pair(1), coherence: 0.9 });
  await app.openPair({
    reference: await writeImage(outputDir, 'a_20200301T180000.slc', reference, size),
    secondary: await writeImage(outputDir, 'b_20200302T060000.slc', secondary, size),
  });
  await app.button('Edit the reference’s date and spacing').click();
  for (const day of ['', '2020-02-29']) await page.getByLabel('Date', { exact: true }).fill(day);
  for (const name of ['Azimuth spacing', 'Range spacing', 'Incidence']) await app.fill(name, 30);
  await page.keyboard.press('Escape');
  await app.run();
  await page.getByRole('combobox', { name: 'Unit' }).selectOption('m/day');
  await expect(app.section('Units')).toContainText('over 1.5 days');
});

test('gross offsets come from tie points, a file, an earlier result or the automatic search', async ({
  app,
  page,
}) => {
  await open(app, pair(-9, 12));
  const where = await app.expandSection('Region and gross offsets');
  const expectFound = async () => {
    await app.run();
    const rows = await filterOkRows(app);
    expect(rows).toHaveLength(30);
    expect(rows[7]).toMatchObject({
      azimuth_offset_px: expect.closeTo(-9, 0),
      range_offset_px: expect.closeTo(12, 0),
    });
    await app.showTab('Setup');
  };

  await choose(page, 'Search around', 'Tie points');
  const ties = '\ufeffROW;Column;Azimuth;Range\r\n0;0;-9,5;11\r\n;;;\r\n0;255;-8,5;13\r\n';
  await app.pick(app.button('Choose a file'), await writeOutputFile('ties.csv', ties));
  await expect(where).toContainText('ties.csv');
  await expectFound();

  await choose(page, 'Search around', 'Gross file');
  await app.pick(
    app.button('Choose a file'),
    await writeOutputFile('short.bin', new Uint8Array(16)),
  );
  await expect(page.getByRole('alert')).toContainText('6 × 6 = 36 windows need 288 bytes');
  const offsets = Int32Array.from({ length: 72 }, (_, index) => (index % 2 ? 10 : -7));
  await app.pick(
    app.button('Choose a file'),
    await writeOutputFile('gross.bin', new Uint8Array(offsets.buffer)),
  );
  await expect(where).toContainText('gross.bin');
  await expectFound();

  for (const source of ['Earlier result', 'Automatic']) {
    await choose(page, 'Search around', source);
    await expectFound();
  }
  await app.expectAccessible();
});

test('a drawn region bounds the grid, and a list of points gets a table', async ({ app, page }) => {
  await open(app, pair(1.25, -3.5));
  await app.expandSection('Region and gross offsets');
  await app.button('Draw a region').click();
  await new MapPage(app).drag([0.3, 0.3], [0.7, 0.7]);
  await expect(app.field('Start pixel, azimuth')).toHaveValue(/^[5-9]\d$/);
  await expect(app.section('Run')).toContainText(/(?<!\d)[1-9] windows?/);
  await app.button('Use the whole image').click();
  await expect(app.section('Run')).toContainText('36 windows');

  const points = 'Name,Row,Column\n<b>=SUM(A1)</b>,100,120\nRidge,180,60\nOffshore,3,900\n';
  await app.pick(app.button('Load points'), await writeOutputFile('sites.csv', points));
  await expect(app.section('Run')).toContainText('3 windows');
  await app.run();
  await app.showTab('Layers');
  const table = page.getByRole('table', { name: 'Offsets at the points' });
  await expect(table.getByRole('row').nth(1)).toHaveText(
    /^<b>=SUM\(A1\)<\/b>1\.[23]\d+−3\.[45]\d+ok$/,
  );
  await expect(table.getByRole('row').nth(3)).toContainText('outside');
  expect((await exportCsvRows(app)).map(({ name }) => name)).toEqual([
    '<b>=SUM(A1)</b>',
    'Ridge',
    'Offshore',
  ]);
  await app.expectAccessible();
});
