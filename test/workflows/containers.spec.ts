import { CONTAINERS } from '../support/containers/containers';
import { writeFiles } from '../support/containers/files';
import { TRUE_OFFSET, simulateIntegerPair } from '../support/containers/simulated-pair';
import type { TestImage } from '../support/containers/image';
import { createZarrArray } from '../support/containers/zarr';
import { expect, test } from '../support/browser';

const WRITERS = {
  ...CONTAINERS,
  'Zarr gzip': (image: TestImage) =>
    createZarrArray('a.zarr', image, { version: 3, chunkSide: 48, isCompressed: true }),
};
const images = simulateIntegerPair(128);

const FORMAT_PAIRS = [
  ['mosaic VRT', 'HDF5 gzip'],
  ['SAFE zip, deflated', 'TIFF LZW'],
  ['BEAM-DIMAP', 'BigTIFF tiles'],
  ['SICD', 'Zarr gzip'],
] as const;

test('directories in each container format are dropped and correlated', async ({ app }) => {
  for (const [reference, secondary] of FORMAT_PAIRS) {
    await test.step(`${reference} and ${secondary}`, async () => {
      for (const [slot, name, image] of [
        ['Reference', reference, images.reference],
        ['Secondary', secondary, images.secondary],
      ] as const) {
        const directory = writeFiles(test.info().outputPath(name), await WRITERS[name](image));
        await app.drop([directory], app.slot(slot));
        await expect(app.slot(slot)).toContainText('128');
      }
      await app.run();
      const { azimuth, range } = await app.exportOffsets();
      expect(azimuth[0]).toBeCloseTo(TRUE_OFFSET.azimuth, 1);
      expect(range[0]).toBeCloseTo(TRUE_OFFSET.range, 1);

      await app.showTab('Setup');
      for (const slot of ['Reference', 'Secondary'] as const) {
        await app.button(`Close the ${slot.toLowerCase()}`).click();
        await expect(app.slot(slot)).not.toContainText('128');
      }
    });
  }
});
