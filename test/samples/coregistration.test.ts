import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { AXES, pair } from '../../src/core/axes';
import { createUniformNodes } from '../../src/core/interpolate';
import { readPixels } from '../../src/io/rasters/decode';
import { DEFAULT_PARAMS } from '../../src/model/parameters';
import { getSize } from '../../src/model/raster';
import { openRaster } from '../../src/node/open-raster';
import { runPair } from '../../src/pipeline/run-pair';
import { createCorrection } from '../../src/postprocess/correction';
import { measureBlocks } from '../support/coherence';
import { readResampled } from '../support/resampled';
import { getTestEngine } from '../support/gpu';
import { getSamplePath } from '../support/samples';

const getEnvisatPath = (name: string) => getSamplePath('pairs/envisat-known-offsets', name);

test('Envisat’s measured field gives the coherence of the true one to within 0.02, and a flat phase', async () => {
  const engine = await getTestEngine();
  const images = {
    reference: await openRaster(getEnvisatPath('warped_envisat.slc')),
    secondary: await openRaster(getEnvisatPath('envisat.slc')),
  };
  const size = getSize(images.reference.info);
  const [azimuth, range] = await Promise.all(
    AXES.map(
      async (axis) =>
        new Float32Array(new Uint8Array(await readFile(getEnvisatPath(`${axis}.off`))).buffer),
    ),
  );
  const [rows, columns] = AXES.map((axis) => createUniformNodes(0, 1, size[axis]));
  const run = await runPair(engine, images, {
    params: DEFAULT_PARAMS,
  });
  const reference = await readPixels(images.reference);
  const measureCoherence = (secondary: Float32Array) =>
    measureBlocks(reference, secondary, size, pair(16), 0).meanCoherence;
  const expected = measureCoherence(
    await readResampled(engine, images, { rows, columns, azimuth, range }),
  );
  const resampled = await readResampled(engine, images, createCorrection(run, 'dense'));
  const actual = measureCoherence(resampled);
  // At this Doppler centroid, an error of 0.1 px in azimuth is 0.11 rad.
  const { blocks } = measureBlocks(reference, resampled, size, pair(400, 50), 25);
  expect(Math.max(...blocks.map(({ phase }) => Math.abs(phase)))).toBeLessThan(0.11);
  expect(expected).toBeGreaterThan(measureCoherence(await readPixels(images.secondary)) + 0.3);
  expect(Math.abs(actual - expected)).toBeLessThan(0.02);
});
