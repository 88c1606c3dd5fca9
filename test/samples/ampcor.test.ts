import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { AXES, pair } from '../../src/core/axes';
import { getSurfaceOversampling } from '../../src/model/parameters';
import type { OffsetField } from '../../src/model/offset-field';
import { planGrid } from '../../src/model/window-grid';
import { parseCommandLine } from '../../src/io/command-line/parse-command-line';
import { openRaster } from '../../src/node/open-raster';
import { getSize } from '../../src/model/raster';
import { getTestEngine } from '../support/gpu';
import { readBip } from '../support/temp-directory';
import { getSamplePath } from '../support/samples';

interface AmpcorCase {
  readonly reference: string;
  readonly secondary: string;
  readonly flags: string;
}

const CASES: Record<string, AmpcorCase & { rows: number; columns: number }> = JSON.parse(
  readFileSync(getSamplePath('pycuampcor/cases.json'), 'utf8'),
);

async function runAmpcor(testCase: AmpcorCase) {
  const { params } = parseCommandLine(`cuDenseOffsets.py --method ampcor ${testCase.flags}`);
  const [reference, secondary] = await Promise.all(
    [testCase.reference, testCase.secondary].map((path) => openRaster(getSamplePath(path))),
  );
  const layout = planGrid(params, getSize(reference.info));
  const request = { images: { reference, secondary }, params, layout, gross: params.grossOffset };
  return { params, layout, results: await (await getTestEngine()).correlate(request) };
}

function computeMaxError(actual: Float32Array, expected: number[], scale = expected): number {
  return Math.max(
    ...expected.map((value, offset) => Math.abs((actual[offset] - value) / scale[offset])),
  );
}

/** The cross term may lie near zero, so its error is relative to the variances. */
function computeCovarianceError(results: OffsetField, [azimuth, range, cross]: number[][]): number {
  const both = azimuth.map((variance, offset) => Math.sqrt(Math.abs(variance * range[offset])));
  return Math.max(
    computeMaxError(results.azimuthVariance, azimuth),
    computeMaxError(results.rangeVariance, range),
    computeMaxError(results.covariance, cross, both),
  );
}

test.each(Object.entries(CASES))(
  'reproduces PyCuAmpcor’s results for %s',
  async (name, testCase) => {
    const { params, layout, results } = await runAmpcor(testCase);
    expect(layout.count).toEqual(pair(testCase.rows, testCase.columns));
    const readPyCuAmpcorBands = (suffix: string, bands: number) =>
      readBip(getSamplePath(`pycuampcor/${name}${suffix}.bip`), bands);

    const offsets = readPyCuAmpcorBands('', 2);
    const stepsPerPixel = params.rawOversampling * getSurfaceOversampling(params);
    const steps = offsets[0].map((_, offset) =>
      Math.max(
        ...AXES.map(
          (axis, band) =>
            Math.abs(results[axis][offset] - params.grossOffset[axis] - offsets[band][offset]) *
            stepsPerPixel,
        ),
      ),
    );
    expect(steps.filter((step) => step < 1.001).length / steps.length).toBeGreaterThanOrEqual(0.99);
    // The one-pass SNR of PyCuAmpcor before 2.2 divides by the wrong count.
    if (params.workflow === 'one-pass') return;
    expect(computeMaxError(results.snr, readPyCuAmpcorBands('_snr', 1)[0])).toBeLessThan(1e-3);
    expect(computeMaxError(results.peak, readPyCuAmpcorBands('_peak', 1)[0])).toBeLessThan(1e-3);
    expect(computeCovarianceError(results, readPyCuAmpcorBands('_cov', 3))).toBeLessThan(0.01);
  },
);

test('agrees with the golden layers of ISCE3’s test pair', async () => {
  const directory = 'pairs/isce3-ampcor-test';
  const { results } = await runAmpcor({
    reference: `${directory}/img1_WN_512x512_1x1_128`,
    secondary: `${directory}/img2_WN_512x512_1x1_128`,
    flags: '--wh 32 --kh 32 --kw 32 --corr-srch-size 2 --oo 64 --deramp 2',
  });
  const readGoldenBands = (name: string, bands: number) =>
    readBip(getSamplePath(`${directory}/golden/${name}`), bands);
  expect(computeMaxError(results.snr, readGoldenBands('snr', 1)[0])).toBeLessThan(1e-3);
  expect(computeCovarianceError(results, readGoldenBands('covariance', 3))).toBeLessThan(1e-3);
  // The golden offsets include PyCuAmpcor's swapped deramp axes, so they agree only on average.
  readGoldenBands('dense_offsets', 2).forEach((offsets, band) => {
    const total = offsets.reduce(
      (sum, value, offset) => sum + Math.abs(results[AXES[band]][offset] - value),
      0,
    );
    expect(total / offsets.length).toBeLessThan(0.02);
  });
});
