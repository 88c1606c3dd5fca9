import { rm, truncate, writeFile } from 'node:fs/promises';
import { AXES, pair, type Axis } from '../../src/core/axes';
import { computeMedian } from '../../src/core/statistics';
import { simulatePair } from '../../src/simulate/simulate';
import type { AppPage } from '../support/app-page';
import { expect, test } from '../support/browser';
import { terminateWorker, blockGpu, listWorkers } from '../support/page-workers';
import { writePair } from '../support/simulated';

const SHIFT = pair(1.25, -0.5);
const scene = simulatePair({ size: pair(2048, 512), offset: SHIFT, coherence: 0.95 });
const ALL_OK = /finished.*: (\d+) of \1 windows ok/;

const getDeviceButton = ({ page }: AppPage) => page.getByRole('button', { name: /^GPU/ });

/**
 * The pair is larger than the budget's cache, so a run has many batches and reads its files.
 * All methods share the scheduler, and `precise` needs the smallest halo around each batch.
 */
async function openStreamedPair(app: AppPage, method = 'precise') {
  await getDeviceButton(app).click();
  await app.fill('Memory budget', 0.02);
  await app.page.keyboard.press('Escape');
  const files = await writePair(test.info().outputPath(), scene);
  await app.setPairs({ Window: 24, Search: 3, Skip: pair(48, 96) });
  await app.page.getByRole('combobox', { name: 'Method' }).selectOption(method);
  await app.openPair(files);
  return files;
}

/** Starts a run and stops the clock once its first windows are on the map. */
async function startPartialRun(app: AppPage) {
  const gpu = await blockGpu(app.page);
  const before = await app.countMarks('first-results');
  await app.button('Run').click();
  await gpu.stepUntil(async () => (await app.countMarks('first-results')) > before);
  await expect(app.button('Cancel')).toBeVisible();
  return gpu;
}

async function expectCorrectResult(app: AppPage) {
  await expect(app.section('Run')).toContainText(ALL_OK);
  const offsets = await app.exportOffsets();
  expect(computeMedian(offsets.azimuth)).toBeCloseTo(SHIFT.azimuth, 1);
  expect(computeMedian(offsets.range)).toBeCloseTo(SHIFT.range, 1);
  return offsets;
}

/** Batches follow the device's pace, and another division changes the last bits of float32 sums. */
async function expectSameResult(app: AppPage, expected: Record<Axis, Float32Array>) {
  const offsets = await app.exportOffsets();
  for (const axis of AXES) {
    const gaps = expected[axis].map((offset, index) => Math.abs(offset - offsets[axis][index]));
    expect(Math.max(...gaps)).toBeLessThan(1e-5);
  }
}

async function readMemoryInUse(app: AppPage): Promise<string> {
  await getDeviceButton(app).click();
  const figure = app.page.getByText(/ in use\./);
  const text = await figure.innerText();
  // Escape does nothing until the menu has taken the focus.
  await getDeviceButton(app).click();
  await expect(figure).toBeHidden();
  return text;
}

test('a run outlasts a lost device and dead readers, with the same result', async ({
  app,
  page,
}) => {
  await openStreamedPair(app);
  await app.run();
  const undisturbed = await expectCorrectResult(app);
  const gpu = await startPartialRun(app);
  await gpu.loseDevice();
  await Promise.all((await listWorkers(page, 'reading')).map(terminateWorker));
  await gpu.release();
  await expect(app.section('Run')).toContainText('Run 2 finished');
  await expectSameResult(app, undisturbed);
});

test('a validation error or a dead engine fails the run in plain sight, and the next one works', async ({
  app,
  page,
}) => {
  await openStreamedPair(app);
  const failure = app.section('Run').getByRole('alert');
  const gpu = await startPartialRun(app);
  await gpu.breakValidation();
  await gpu.release();
  await expect(failure).toContainText(/The run failed.*workgroup/i);
  await expect(app.section('Run')).toContainText(/failed after \d+ of/);
  await app.button('Export').click();
  await expect(page.getByRole('menuitem', { name: 'ISCE files as a zip' })).toBeDisabled();
  await page.keyboard.press('Escape');

  await terminateWorker((await listWorkers(page, 'engine'))[0]);
  await expect.poll(() => listWorkers(page, 'engine')).toHaveLength(1);
  await startPartialRun(app);
  await terminateWorker((await listWorkers(page, 'engine'))[0]);
  await expect(failure).toContainText('engine worker stopped');
  await app.run();
  await expectCorrectResult(app);
});

const FILE_CORRUPTIONS = {
  changes: (path: string) => writeFile(path, scene.reference),
  shrinks: (path: string) => truncate(path, 4096),
  disappears: (path: string) => rm(path),
};

for (const [how, corruptFile] of Object.entries(FILE_CORRUPTIONS)) {
  test(`a file that ${how} in mid-run is named, and finished windows are kept`, async ({ app }) => {
    const { secondary } = await openStreamedPair(app);
    const gpu = await startPartialRun(app);
    await corruptFile(secondary[0]);
    await gpu.release();
    await expect(app.section('Run').getByRole('alert')).toContainText(/sec\.slc was changed/);
    await expect(app.section('Run')).toContainText(/failed after \d+ of/);
  });
}

test('Ctrl+. cancels a run while a number field has the focus', async ({ app }) => {
  await openStreamedPair(app, 'adaptive');
  const gpu = await startPartialRun(app);
  await app.showTab('Setup');
  await app.field('Search, range').press('Control+.');
  await expect.poll(() => app.countMarks('cancel-asked')).toBe(1);
  await gpu.release();
  await expect.poll(() => app.countMarks('cancel-done')).toBe(1);
});

test('results never pass for current once parameters or images have changed', async ({ app }) => {
  await openStreamedPair(app);
  const gpu = await startPartialRun(app);
  await app.setPairs({ Search: 4 });
  await gpu.release();
  await expectCorrectResult(app);
  await expect(app.section('Run')).toContainText('Run 1, made with other settings');
  await app.setPairs({ Search: 3 });
  await expect(app.section('Run')).not.toContainText('other settings');

  const heldAgain = await startPartialRun(app);
  await app.button('Swap the images').click();
  await heldAgain.release();
  await expect(app.button('Run')).toBeEnabled();
  await expect(app.section('Run')).not.toContainText(/Run \d/);
  await app.showTab('Runs');
  await expect(app.page.getByRole('tabpanel')).toContainText('Run 1');
});

test('fifty cancelled runs leave nothing behind, and closing the images frees the GPU', async ({
  app,
  page,
}) => {
  await openStreamedPair(app);
  await app.run();
  const before = await expectCorrectResult(app);
  const gpu = await blockGpu(page);
  await app.button('Run').focus();
  for (let press = 0; press < 100; press++) await page.keyboard.press('Enter');
  await gpu.release();
  expect(await app.countMarks('cancel-done')).toBe(50);
  await expect(app.section('Run')).toContainText('Run 1 finished');
  await app.run();
  await expect(app.section('Run')).toContainText('Run 2 finished');
  await expectSameResult(app, before);

  const megabytes = async () => {
    const [amount, unit] = (await readMemoryInUse(app)).split(' ');
    return Number(amount) * { B: 1e-6, kB: 1e-3, MB: 1, GB: 1e3 }[unit]!;
  };
  // The menu shows its last figure until the engine has answered.
  await expect.poll(megabytes).toBeGreaterThan(0);
  const loaded = await megabytes();
  expect(loaded).toBeLessThanOrEqual(20);
  await app.showTab('Setup');
  await app.button('Close the reference').click();
  await app.button('Close the secondary').click();
  // The images had 10 MB of the budget. Working memory stays, and varies with the device's pace.
  await expect.poll(megabytes).toBeLessThan(loaded - 8.5);
});
