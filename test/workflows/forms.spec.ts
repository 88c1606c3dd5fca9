import { rm, writeFile } from 'node:fs/promises';
import { pair } from '../../src/core/axes';
import { simulatePair } from '../../src/simulate/simulate';
import { expect, test } from '../support/browser';
import { writeImage, writePair } from '../support/simulated';

test('a headerless image is previewed, described once, and its width can be edited', async ({
  app,
  page,
}, { outputDir }) => {
  const { reference, secondary, size } = simulatePair({ size: pair(128) });
  const [first, firstHeader] = await writeImage(outputDir, 'a.dat', reference, size);
  const [second, secondHeader] = await writeImage(outputDir, 'b.dat', secondary, size);
  await Promise.all([rm(firstHeader), rm(secondHeader)]);
  const describeButton = app.button('Enter its layout');
  const preview = page.getByRole('figure', { name: 'Preview' }).locator('canvas');

  await app.drop([first]);
  await describeButton.click();
  await app.fill('Width', 100);
  await expect(preview).toHaveAttribute('height', '163');
  // Without Enter: the click on Open both applies the width and opens the file.
  await app.field('Width').fill('64');
  await app.button('Open').click({ delay: 100 });
  await expect(app.slot('Reference')).toContainText('256 × 64');

  await app.button('Edit the reference’s date and spacing').click();
  await page.getByLabel('Date', { exact: true }).fill('2024-03-05');
  await page.keyboard.press('Escape');
  await app.button('Edit the reference’s width and sample type').click();
  await expect(app.field('Width')).toHaveValue('64');
  await app.fill('Width', 128);
  await app.button('Open').click();
  await expect(app.slot('Reference')).toContainText(/128 × 128.*2024-03-05/);
  await expect(app.slot('Secondary')).not.toContainText('a.dat');

  await app.drop([first, second]);
  await expect(app.section('Images')).toContainText('b.dat has no sidecar');
  await expect(describeButton).toHaveCount(1);
  await describeButton.click();
  await app.button('Open').click();
  await expect(app.slot('Secondary')).toContainText('b.dat');
  await expect(app.section('Images')).not.toContainText('same image');

  await app.chooseFiles([first], 'Secondary');
  await describeButton.click();
  await app.button('Open').click();
  await expect(app.section('Images')).toContainText('are the same image');
});

test('the form shows the values in use, and a dropped GeoJSON gives polygons', async ({
  app,
  page,
}, { outputDir }) => {
  const scene = simulatePair({ size: pair(384), offset: pair(40, -15), coherence: 0.9 });
  await app.openPair(await writePair(outputDir, scene));
  for (const name of ['Window, range', 'Raw oversampling', 'Surface oversampling'])
    await expect(app.field(name)).toBeInViewport({ ratio: 1 });

  const field = app.field('Raw oversampling');
  await app.fill('Raw oversampling', 1);
  await field.pressSequentially('7');
  await field.press('Control+z');
  await expect(field).toHaveValue('1');
  await field.press('Control+z');
  await expect(field).toHaveValue('2');
  await expect(app.button('Redo')).toBeEnabled();

  const polygonPath = `${outputDir}/rock.geojson`;
  const ring = [
    [10, 10],
    [200, 10],
    [200, 200],
    [10, 10],
  ];
  await writeFile(polygonPath, JSON.stringify({ type: 'Polygon', coordinates: [ring] }));
  await app.drop([polygonPath]);
  await app.button('Load as pixels').click();
  await expect(page.getByText('Polygons loaded')).toBeVisible();

  await app.expandSection('Region and gross offsets');
  const grossSource = page.getByRole('combobox', { name: 'Search around' });
  await expect(grossSource).toHaveValue('bulk');
  await app.button('Paste, copy, save or load').click();
  await page.getByRole('menuitem', { name: 'Paste a command line' }).click();
  await app.field('Command').fill('cuDenseOffsets.py --aa 5 --rr -5');
  await app.button('Apply').click();
  await expect(grossSource).toHaveValue('constant');
  await expect(app.field('Gross offset, azimuth')).toHaveValue('5');
  await expect(app.field('Gross offset, range')).toHaveValue('-5');

  await app.button('Paste, copy, save or load').click();
  const { bytes } = await app.download(page.getByRole('menuitem', { name: 'Save parameters' }));
  expect(bytes.toString()).toMatch(/"name": ?"rock",\s*"role": ?"stable"/);
});
