import { cp, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { pair } from '../../src/core/axes';
import { simulatePair } from '../../src/simulate/simulate';
import { AppPage } from '../support/app-page';
import { expect, test as base } from '../support/browser';
import { InspectorPage } from '../support/inspector-page';
import { blockGpu } from '../support/page-workers';
import { QualityPage } from '../support/quality-page';
import { writePair } from '../support/simulated';

const simulateScene = (seed: number) =>
  simulatePair({ size: pair(192, 256), seed, offset: pair(1.25, -2.5) });
const PINNED = pair(50, 200);

type Files = Awaited<ReturnType<typeof writePair>>;
const listPaths = ({ reference, secondary }: Files) => [...reference, ...secondary];

const test = base.extend<{ files: Files; inspector: InspectorPage }>({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  files: async ({}, provide, info) =>
    provide(await writePair(info.outputPath('first'), simulateScene(1))),
  inspector: ({ app }, provide) => provide(new InspectorPage(app)),
});

async function expectSaving(app: AppPage, words = 'Your work is kept in this browser') {
  await expect(app.button('Project')).toHaveAccessibleDescription(words);
}

/** Pins a window, runs, and marks stable ground. Gives the run's offsets. */
async function editProject(app: AppPage, files: Files) {
  await app.setPairs({ Window: 24, Search: 4, Skip: 32 });
  await app.openPair(files);
  await new InspectorPage(app).addPin(PINNED);
  await app.run();
  const quality = new QualityPage(app);
  await quality.open('Stable ground');
  await quality.draw('Draw a polygon', [pair(40, 30), pair(40, 220), pair(170, 130)]);
  await expect(app.field('Name of region 1')).toBeVisible();
  return app.exportOffsets();
}

async function expectEditsRestored(app: AppPage, offsets: unknown) {
  const inspector = new InspectorPage(app);
  await expect(inspector.pins).toHaveCount(4);
  await app.button('Pin 4').click();
  expect(await inspector.centre()).toEqual(PINNED);
  await app.showTab('Setup');
  await expect(app.field('Window, range')).toHaveValue('24');
  await app.showTab('Quality');
  await app.expandSection('Stable ground');
  await expect(app.field('Name of region 1')).toBeVisible();
  expect(await app.exportOffsets()).toEqual(offsets);
}

async function chooseInProjectMenu(app: AppPage, name: string) {
  await app.button('Project').click();
  return app.page.getByRole('menuitem', { name });
}

test('parameters and view live in the address, which adds nothing to the history', async ({
  app,
  page,
  files,
}) => {
  const entries = await page.evaluate(() => history.length);
  await app.openPair(files);
  await app.setPairs({ Window: pair(20, 28), Search: 3 });
  await app.button('Zoom in').click();
  await expect(page).toHaveURL(/#v=2&window=20,28&search=3,3&camera=[\d.,-]+$/);
  expect(await page.evaluate(() => history.length)).toBe(entries);

  const address = page.url();
  await page.reload();
  await expect(app.field('Window, range')).toHaveValue('28');
  await app.pick(app.button('Choose the files'), listPaths(files));
  await new InspectorPage(app).settle();
  expect(page.url()).toBe(address);

  await page.goto('./#window=20,<b>9</b>');
  await expect(
    page.getByText('Window in range (--ww) must be a whole number from 4 to 1024, not "<b>9</b>".'),
  ).toBeVisible();
  await expect(app.field('Window, range')).toHaveValue('28');
});

test('work survives a reload in mid-run, and stays with its own pair', async ({
  app,
  page,
  files,
  inspector,
}, info) => {
  const offsets = await editProject(app, files);
  await app.setPairs({ Skip: 1 });
  const gpu = await blockGpu(page);
  await app.button('Run').click();
  await expect(page.getByRole('progressbar', { name: 'Run progress' })).toBeAttached();
  await gpu.stepUntil(async () => (await app.countMarks('first-results')) === 2);
  await expectSaving(app);
  await page.reload();

  await expect(page.getByText('The reload stopped a run')).toBeVisible();
  const note = app.section('Images').getByRole('status');
  for (const path of listPaths(files)) await expect(note).toContainText(basename(path));
  expect(await app.exportOffsets()).toEqual(offsets);
  await app.expectAccessible();

  // Another pair, under the same names.
  await app.openPair(await writePair(info.outputPath('other'), simulateScene(2)));
  await expect(inspector.pins).toHaveCount(3);
  await app.showTab('Quality');
  await expect(page.getByText('After a run, filter its windows here')).toBeVisible();

  await app.openPair(files);
  await expectEditsRestored(app, offsets);
  await app.showTab('Runs');
  await expect(page.getByRole('list', { name: 'Stored runs' }).getByRole('listitem')).toHaveCount(
    1,
  );
});

test('a full storage is told, loses nothing, and a project file carries the work', async ({
  app,
  page,
  files,
  context,
  browser,
  baseURL,
}, info) => {
  const session = await context.newCDPSession(page);
  await session.send('Storage.overrideQuotaForOrigin', {
    origin: new URL(page.url()).origin,
    quotaSize: 1,
  });
  await app.setPairs({ Window: 24 });
  await expect(page.getByText('The browser’s storage is full')).toBeVisible();
  await app.button('Dismiss').click();
  const offsets = await editProject(app, files);
  await expectSaving(app, 'Your latest work is not stored');
  const { name, bytes } = await app.download(await chooseInProjectMenu(app, 'Save project'));
  await writeFile(info.outputPath(name), bytes);
  await writeFile(info.outputPath('cut.driftscope'), bytes.subarray(0, -50));

  await app.pick(await chooseInProjectMenu(app, 'Open project'), info.outputPath('cut.driftscope'));
  await expect(page.getByText('cut.driftscope is damaged')).toBeVisible();
  await expectEditsRestored(app, offsets);

  await session.send('Storage.overrideQuotaForOrigin', { origin: new URL(page.url()).origin });
  await (await chooseInProjectMenu(app, 'Retry storing')).click();
  await expectSaving(app);
  await page.reload();
  await app.pick(app.button('Choose the files'), listPaths(files));
  await expectEditsRestored(app, offsets);

  // A colleague, with copies of the images.
  await cp(info.outputPath('first'), info.outputPath('copies'), { recursive: true });
  const elsewhere = new AppPage(await browser.newPage({ baseURL }));
  await elsewhere.page.goto('./');
  await elsewhere.pick(await chooseInProjectMenu(elsewhere, 'Open project'), info.outputPath(name));
  const copies = listPaths(files).map((path) => info.outputPath('copies', basename(path)));
  await elsewhere.pick(elsewhere.button('Choose the files'), copies);
  await elsewhere.button('They are copies').click();
  await expectEditsRestored(elsewhere, offsets);
  await elsewhere.page.close();
});

test('dropped files are reopened through their handles', async ({
  app,
  page,
  files,
  inspector,
}) => {
  await app.setPairs({ Window: 24, Search: 4 });
  await app.drop(listPaths(files));
  await inspector.addPin(PINNED);
  await expectSaving(app);
  await page.reload();
  await expect(inspector.pins).toHaveCount(4);

  await page.goto('./?another-visit');
  await expect(app.section('Images')).toContainText('Last time you worked on ref.slc and sec.slc');
  await app.button('Continue').click();
  await expect(inspector.pins).toHaveCount(4);
  await expect(app.field('Window, range')).toHaveValue('24');

  await writeFile(files.secondary[0], simulateScene(2).secondary);
  await page.reload();
  await expect(page.getByText('sec.slc has moved or changed')).toBeVisible();
  await expect(app.button('Choose the files')).toBeVisible();
});

test('a link opens a sample, whose truth the inspector shows, and a reload keeps its pins', async ({
  app,
  page,
  inspector,
}) => {
  await page.goto('./#sample=glacier');
  const [offset, truth] = [await inspector.read('Offset'), await inspector.read('Simulated truth')];
  expect(truth.range).toBeGreaterThan(5);
  expect(offset.range).toBeCloseTo(truth.range, 1);
  await app.button('Pin 3').click();
  await expect(inspector.selected).toContainText('The peak could be chance');

  await app.button('Remove this window').click();
  await app.fill('Window, range', 40);
  await expect(page).toHaveURL(/window=48,40/);
  await expectSaving(app);
  await page.reload();
  await expect(inspector.pins).toHaveCount(2);
  await expect(app.field('Window, range')).toHaveValue('40');
});
