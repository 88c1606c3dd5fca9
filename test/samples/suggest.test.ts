import { expect, it } from 'vitest';
import { DEFAULT_PARAMS } from '../../src/model/parameters';
import { openRaster } from '../../src/node/open-raster';
import { suggestParams } from '../../src/pipeline/tuning/suggest';
import { getTestEngine } from '../support/gpu';
import { getSamplePath } from '../support/samples';

async function suggestSampleParams(directory: string, names: [string, string]) {
  const [reference, secondary] = await Promise.all(
    names.map((name) => openRaster(getSamplePath('pairs', directory, name))),
  );
  const config = { params: DEFAULT_PARAMS };
  return suggestParams({
    engine: await getTestEngine(),
    images: { reference, secondary },
    config,
    samples: 20,
  });
}

it('suggests a window that fits the 84 lines of the Sentinel-1 pair', async () => {
  const { params, okFraction, windows } = await suggestSampleParams('s1-snap-2023', [
    '20230319.slc',
    '20230331.slc',
  ]);
  expect(params.window.azimuth + 2 * params.search.azimuth).toBeLessThanOrEqual(84);
  expect(okFraction).toBeGreaterThan(0.8);
  expect(windows).toBeGreaterThan(0);
});

it('suggests a search that covers the drift of the sea ice', async () => {
  const { params, okFraction } = await suggestSampleParams('s1-sea-ice-2020', [
    'clip_HH_S1B_EW_GRDM_1SDH_20200301T083237_20200301T083346_020496_026D68_5471_adjusted.tif',
    'clip_HH_S1B_EW_GRDM_1SDH_20200302T073529_20200302T073629_020510_026DD5_27F9_adjusted.tif',
  ]);
  expect(params.search.azimuth).toBeGreaterThan(36);
  expect(params.search.range).toBeGreaterThan(28);
  expect(okFraction).toBeGreaterThan(0.8);
});
