import { writeFile } from 'node:fs/promises';
import type { AppPage } from '../support/app-page';
import { expect, test } from '../support/browser';

async function findMenuItem(app: AppPage, name: string) {
  await app.button('Paste, copy, save or load').click();
  return app.page.getByRole('menuitem', { name });
}

test('a pasted ISCE line sets the form, and is copied back for three programs', async ({
  app,
  page,
  context,
}) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await (await findMenuItem(app, 'Paste a command line')).click();
  await app.field('Command').fill('cuDenseOffsets.py --ww 256 --nonsense 1');
  await app.button('Apply').click();
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('--nonsense');
  await app.expectAccessible();
  await app
    .field('Command')
    .fill('cuDenseOffsets.py -r a.slc -s b.slc \\\n  --ww 256 --sh 10 --kw 44');
  await app.button('Apply').click();
  await expect(app.field('Window, range')).toHaveValue('256');
  await expect(app.field('Search, azimuth')).toHaveValue('10');

  await (await findMenuItem(app, 'Copy as a command')).click();
  const dialog = page.getByRole('dialog', { name: 'Copy as a command' });
  const expected = {
    'driftscope run': /^driftscope run .*--ww 256/,
    'cuDenseOffsets.py': /^cuDenseOffsets\.py .*--kw 44/,
    'topsApp XML': /"Ampcor search window height">10</,
  };
  for (const [program, text] of Object.entries(expected)) {
    await dialog.getByRole('radiogroup').getByText(program).click();
    await dialog.getByRole('button', { name: /^Cop/ }).click();
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toMatch(text);
  }
  await expect(dialog).toContainText('ISCE has no method');
  await app.expectAccessible();
});

test('saved parameters load again, and a wrong file changes nothing', async ({ app, page }) => {
  await app.fill('Skip, azimuth', 7);
  const saved = await app.download(await findMenuItem(app, 'Save parameters'));
  const path = test.info().outputPath(saved.name);
  await (await findMenuItem(app, 'Reset to the defaults')).click();
  await expect(app.field('Skip, azimuth')).toHaveValue('64');

  await writeFile(path, saved.bytes);
  await app.pick(await findMenuItem(app, 'Load parameters'), path);
  await expect(app.field('Skip, azimuth')).toHaveValue('7');

  await writeFile(path, '{"type": "FeatureCollection"}');
  await app.pick(await findMenuItem(app, 'Load parameters'), path);
  await expect(page.getByRole('alert')).toContainText(saved.name);
  await expect(app.field('Skip, azimuth')).toHaveValue('7');
});

test('the keyboard steps and undoes a parameter, and lists its shortcuts', async ({
  app,
  page,
}) => {
  await app.field('Window, azimuth').press('Shift+ArrowUp');
  await expect(app.field('Window, azimuth')).toHaveValue('74');
  await app.field('Window, azimuth').blur();
  await page.keyboard.press('Control+z');
  await expect(app.field('Window, azimuth')).toHaveValue('64');
  await page.keyboard.press('?');
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toContainText(
    'Ctrl+Enter',
  );
  await app.expectAccessible();
});
