import { cp, utimes } from 'node:fs/promises';
import type { Page } from '@playwright/test';
import { pair } from '../../src/core/axes';
import { AppPage } from '../support/app-page';
import { expect, test } from '../support/browser';
import { InspectorPage } from '../support/inspector-page';
import { getFixturePath, parseCsvRows, readFixtureText } from '../support/v1-fixtures';

/** Part of each image's fingerprint, and so of the stored keys. */
const MODIFICATION_TIME_SECONDS = 1_700_000_000;
const COMPARED_COLUMNS = [
  'row',
  'column',
  'status',
  'azimuth_offset_px',
  'range_offset_px',
  'azimuth_velocity_m_per_day',
  'ground_range_velocity_m_per_day',
];

interface StorageDump {
  localStorage: Record<string, string>;
  databases: {
    name: string;
    version: number;
    stores: {
      name: string;
      records: { key: IDBValidKey; value?: unknown; blobBase64?: string }[];
    }[];
  }[];
}

/** Writes the dump from a page of the app's origin, before the app has ever been loaded. */
async function seedStorage(page: Page): Promise<void> {
  await page.goto('./icon.svg');
  await page.evaluate(async (json) => {
    const dump: StorageDump = JSON.parse(json);
    for (const [key, value] of Object.entries(dump.localStorage)) localStorage.setItem(key, value);
    for (const { name, version, stores } of dump.databases) {
      const request = indexedDB.open(name, version);
      request.onupgradeneeded = () => {
        for (const { name: storeName, records } of stores) {
          const store = request.result.createObjectStore(storeName);
          for (const { key, value, blobBase64 } of records) {
            store.put(blobBase64 ? new Blob([Uint8Array.fromBase64(blobBase64)]) : value, key);
          }
        }
      };
      await new Promise((resolve, reject) => {
        request.onsuccess = resolve;
        request.onerror = () => reject(request.error);
      });
      request.result.close();
    }
  }, readFixtureText('browser/storage.json'));
}

async function copyImages() {
  const directory = test.info().outputPath('images');
  await cp(getFixturePath('images'), directory, { recursive: true });
  const listFiles = (name: string) => [`${directory}/${name}`, `${directory}/${name}.hdr`];
  const files = { reference: listFiles('ref.slc'), secondary: listFiles('sec.slc') };
  for (const path of [...files.reference, ...files.secondary]) {
    await utimes(path, MODIFICATION_TIME_SECONDS, MODIFICATION_TIME_SECONDS);
  }
  return files;
}

async function expectRestoredSession(app: AppPage): Promise<void> {
  const { page } = app;
  const inspector = new InspectorPage(app);
  await expect(inspector.pins).toHaveCount(4);
  await app.button('Pin 4').click();
  await expect.poll(() => inspector.centre()).toEqual(pair(50, 110));

  await app.showTab('Setup');
  await expect(app.field('Window, range')).toHaveValue('32');
  await expect(await app.expandSection('Region and gross offsets')).toContainText('ties.csv');

  await app.showTab('Runs');
  await expect(page.getByRole('list', { name: 'Stored runs' }).getByRole('listitem')).toHaveCount(
    3,
  );
  await expect(page.getByRole('radio', { name: 'Run 3' })).toBeChecked();

  await app.showTab('Quality');
  await app.expandSection('Stable ground');
  for (const [index, name] of ['Bedrock', 'Lake', 'Landslide'].entries()) {
    await expect(app.field(`Name of region ${index + 1}`)).toHaveValue(name);
  }

  // These values depend on the stored arrays, the steps, the unit and the typed metadata.
  const expectedRows = parseCsvRows(readFixtureText('browser/run-3.csv')).map((row) =>
    Object.fromEntries(
      COMPARED_COLUMNS.map((column) => [
        column,
        typeof row[column] === 'number' ? expect.closeTo(row[column], 4) : row[column],
      ]),
    ),
  );
  expect(parseCsvRows((await app.export(/^CSV/)).bytes.toString())).toMatchObject(expectedRows);
}

test('v1 stored records and a v1 link restore the session when its images are opened', async ({
  page,
}) => {
  await seedStorage(page);
  await page.goto(`./#${JSON.parse(readFixtureText('links.json')).view}`);
  const app = new AppPage(page);
  await app.openPair(await copyImages());
  await expectRestoredSession(app);
  await page.getByRole('button', { name: /^GPU:/ }).click();
  await expect(app.field('Memory budget')).toHaveValue('1.5');
});

test('a v1 project file restores the session', async ({ app, page }) => {
  await app.button('Project').click();
  await app.pick(
    page.getByRole('menuitem', { name: 'Open project' }),
    getFixturePath('projects/three-runs.driftscope'),
  );
  await app.pick(app.button('Choose the files'), Object.values(await copyImages()).flat());
  await expectRestoredSession(app);
});
