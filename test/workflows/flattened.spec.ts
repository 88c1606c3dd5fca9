import { join } from 'node:path';
import { pair } from '../../src/core/axes';
import { expect, test } from '../support/browser';
import { writeFiles } from '../support/containers/files';
import { encodeOperaProduct, simulateFlattenedPair } from '../support/flattened';
import { writePair } from '../support/simulated';

const OFFSET_PX = 0.3;
const simulated = simulateFlattenedPair({ size: pair(256), offset: pair(OFFSET_PX) });

test('a flattened pair gives its shift, with a warning if it has no phase layers', async ({
  app,
  page,
}) => {
  async function measureRmsError(): Promise<number> {
    await app.run();
    const { azimuth, range } = await app.exportOffsets();
    const errors = [...azimuth, ...range].map((offset) => offset - OFFSET_PX);
    return Math.hypot(...errors) / Math.sqrt(errors.length);
  }
  const warning = page.getByText('are not band-limited');
  const directory = writeFiles(test.info().outputPath(), {
    'ref.h5': await encodeOperaProduct(simulated, simulated.reference),
    'sec.h5': await encodeOperaProduct(simulated, simulated.secondary),
  });
  await app.openPair({
    reference: [join(directory, 'ref.h5')],
    secondary: [join(directory, 'sec.h5')],
  });
  expect(await measureRmsError()).toBeLessThan(0.03);
  await app.showTab('Setup');
  await expect(warning).toBeHidden();

  await app.openPair(await writePair(directory, simulated));
  await expect(warning).toBeVisible();
  expect(await measureRmsError()).toBeLessThan(0.06);
});
