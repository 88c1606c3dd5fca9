import { pair } from '../../src/core/axes';
import { simulatePair } from '../../src/simulate/simulate';
import { expect, test } from '../support/browser';
import { writePair } from '../support/simulated';

test('each export into a directory gets a directory of its own, with the files of the zip', async ({
  app,
  page,
}) => {
  // No test can work the system's directory dialog, so the browser's private directory is what it gives.
  await page.evaluate(
    () =>
      void Object.assign(window, { showDirectoryPicker: () => navigator.storage.getDirectory() }),
  );
  await app.openPair(await writePair(test.info().outputPath(), simulatePair({ size: pair(128) })));
  await app.run();
  for (const directory of ['offset', 'offset-2']) {
    await app.button('Export').click();
    await page.getByRole('menuitem', { name: 'ISCE files into a directory' }).click();
    await expect(page.getByText(new RegExp(`^Saved \\d+ files in ${directory}$`))).toBeVisible();
  }
  const sizes = await page.evaluate(async () => {
    const directory = await (await navigator.storage.getDirectory()).getDirectoryHandle('offset-2');
    const found: Record<string, number> = {};
    for await (const [name, handle] of directory) {
      if (handle instanceof FileSystemFileHandle) found[name] = (await handle.getFile()).size;
    }
    return found;
  });
  const zipped = [...(await app.exportIsce())].map(([name, bytes]) => [name, bytes.length]);
  expect(sizes).toEqual(Object.fromEntries(zipped));
});
