import { computeArea, pair } from '../../src/core/axes';
import { createRandom } from '../../src/core/random';
import { exportCsv } from '../../src/io/writers/csv';
import { createProduct } from '../../src/io/writers/export-run';
import type { Geolocation } from '../../src/model/raster';
import { createGrid } from '../support/synthetic-field';
import { createNorthUpGeolocation, createSyntheticRun } from '../support/synthetic-run';
import { type Measurement, measureBestTime, measureSeconds } from './timing';

const CELLS = pair(1000);
const GEOLOCATIONS: Record<string, Geolocation | undefined> = {
  'not located': undefined,
  'located by a grid': {
    kind: 'grid',
    rows: [0, 32_000],
    columns: [0, 32_000],
    latitudes: [61, 61.2, 60, 60.2],
    longitudes: [-141, -139, -140.7, -138.7],
  },
  'in UTM': createNorthUpGeolocation('EPSG:32607', 400_000, 6_800_000, 5),
};

/** A million windows to CSV bytes, with the quality and strain columns. */
export async function* measureCsvExport(): AsyncGenerator<Measurement> {
  const random = createRandom(1);
  const run = createSyntheticRun({}, createGrid(CELLS), () => ({
    azimuth: 2 + 0.05 * random(),
    range: -4 - 0.05 * random(),
    snr: 200 * random(),
    peak: random(),
    azimuthVariance: 1e-4 * random(),
    rangeVariance: 1e-4 * random(),
  }));
  for (const [name, geolocation] of Object.entries(GEOLOCATIONS)) {
    const product = createProduct({ ...run, reference: { ...run.reference, geolocation } }, {});
    const { seconds } = await measureBestTime(2, () =>
      measureSeconds(() => exportCsv('offset', product)),
    );
    yield {
      name: `CSV export, ${name}`,
      value: computeArea(CELLS) / 1000 / seconds,
      unit: 'krows/s',
    };
  }
}
