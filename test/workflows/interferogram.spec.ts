import { pair } from '../../src/core/axes';
import { simulatePair } from '../../src/simulate/simulate';
import { expect, test } from '../support/browser';
import { measureBlocks } from '../support/coherence';
import { MapPage } from '../support/map-page';
import { writePair } from '../support/simulated';

test('the coherence layer and the exported secondary show what the correction regains', async ({
  app,
  page,
}) => {
  await page.evaluate(
    () =>
      void Object.assign(window, { showDirectoryPicker: () => navigator.storage.getDirectory() }),
  );
  const simulated = simulatePair({ size: pair(128), offset: pair(1.5, -2.25), coherence: 0.9 });
  await app.openPair(await writePair(test.info().outputPath(), simulated));
  await app.run();
  await app.showTab('Layers');
  await app.button('Interferogram').click();
  await app.button('Interferogram coherence').click();
  await expect(page.getByText('After: dense field')).toBeVisible();
  const map = new MapPage(app);
  await map.movePointerTo(0.4, 0.4);
  expect(await map.value('Interferogram coherence')).toBeLessThan(0.45);
  await map.movePointerTo(0.6, 0.4);
  expect(await map.value('Interferogram coherence')).toBeGreaterThan(0.75);

  await app.button('Export').click();
  await page.getByRole('menuitem', { name: 'Resampled secondary' }).click();
  await expect(page.getByText('Saved secondary.slc in resampled')).toBeVisible();
  const { names, base64 } = await page.evaluate(async () => {
    const directory = await (
      await navigator.storage.getDirectory()
    ).getDirectoryHandle('resampled');
    const file = await (await directory.getFileHandle('secondary.slc')).getFile();
    return {
      names: await Array.fromAsync(directory.keys()),
      base64: (await file.bytes()).toBase64(),
    };
  });
  expect(names.toSorted()).toEqual(['secondary.slc', 'secondary.slc.vrt', 'secondary.slc.xml']);
  const samples = new Float32Array(Uint8Array.fromBase64(base64).buffer);
  expect(
    measureBlocks(simulated.reference, samples, simulated.size, pair(16), 8).meanCoherence,
  ).toBeGreaterThan(0.88);
});
