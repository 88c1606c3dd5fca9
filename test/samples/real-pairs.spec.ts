import { readFile } from 'node:fs/promises';
import { AXES, type AxisPair } from '../../src/core/axes';
import { computeMedian } from '../../src/core/statistics';
import { windowCentre, type WindowGrid } from '../../src/model/window-grid';
import { expect, test } from '../support/browser';
import { getSamplePath } from '../support/samples';

const groupInPairs = (...path: string[]) => getSamplePath('pairs', ...path);

test('the coregistered Amsterdam pair goes from its directory to offsets near zero', async ({
  app,
  page,
}) => {
  await app.drop([groupInPairs('s1-snap-2023')]);
  // Each date is there in two formats, so the chooser proposes a pair.
  await app.button('Open').click();
  await expect(app.slot('Reference')).toContainText('2023-03-19');
  await expect(app.slot('Secondary')).toContainText('2023-03-31');
  await expect(page.getByText('Parameters fitted to a small image')).toBeVisible();
  await app.run();
  await page.screenshot({ path: test.info().outputPath('amsterdam.png') });

  const offsets = await app.exportOffsets();
  for (const axis of AXES) {
    expect(offsets[axis].filter(Number.isFinite).length).toBeGreaterThan(offsets[axis].length / 2);
    expect(Math.abs(computeMedian(offsets[axis]))).toBeLessThan(0.1);
  }
});

test('the Envisat pair goes from files to its known offsets', async ({ app, page }) => {
  const file = (name: string) => groupInPairs('envisat-known-offsets', name);
  await app.openPair({
    reference: ['warped_envisat.slc', 'warped_envisat.slc.vrt'].map(file),
    secondary: ['envisat.slc', 'envisat.slc.hdr'].map(file),
  });
  await app.setPairs({ Search: 8, Skip: 32 });
  await app.run();
  await page.screenshot({ path: test.info().outputPath('envisat.png') });

  const summary = new TextDecoder().decode((await app.exportIsce()).get('offset.json'));
  const { grid } = JSON.parse(summary) as { grid: WindowGrid };
  const offsets = await app.exportOffsets();
  for (const axis of AXES) {
    const known = new Float32Array(new Uint8Array(await readFile(file(`${axis}.off`))).buffer);
    const getKnownOffset = ({ azimuth, range }: AxisPair) =>
      known[Math.round(azimuth) * 500 + Math.round(range)];
    const errors = offsets[axis].map((offset, index) =>
      Math.abs(offset - getKnownOffset(windowCentre(grid, index))),
    );
    expect(errors.filter(Number.isFinite).length).toBeGreaterThan(0.85 * errors.length);
    expect(computeMedian(errors)).toBeLessThan(0.05);
  }
});

test('latitude and longitude rasters may come after their images, one by one', async ({
  app,
  page,
}) => {
  const withSidecar = (name: string, extension: string) =>
    [name, name + extension].map((each) => groupInPairs('s1-snap-2023', each));
  await app.drop([...withSidecar('20230319.slc', '.xml'), ...withSidecar('20230331.slc', '.xml')]);
  await app.button('Swap the images').click();
  await app.drop(withSidecar('lat.rdr', '.hdr'));
  await expect(page.getByText('lat.rdr is kept for the images')).toBeVisible();
  await app.drop(withSidecar('lon.rdr', '.hdr'));
  await expect(app.slot('Reference')).toContainText(/2023-03-31.*located/);
  await expect(app.slot('Secondary')).toContainText(/2023-03-19.*located/);
});
