import { describe, expect, it } from 'vitest';
import { pair } from '../../src/core/axes';
import { scoreResults } from '../../src/simulate/accuracy';
import { readPixels } from '../../src/io/rasters/decode';
import { openDataset } from '../../src/io/datasets/open';
import { discoverBlobs } from '../support/containers/blobs';
import { expectSameResults, createGridRequest, correlateAndScore } from '../support/correlation';
import { encodeOperaProduct, simulateFlattenedPair } from '../support/flattened';
import { getTestEngine } from '../support/gpu';

const size = pair(256);
const GRID = { search: pair(6), skip: pair(40) };

describe('complex samples that are not band-limited', () => {
  it.each(['adaptive', 'precise', 'coherent'] as const)(
    '%s removes the phase layers of an OPERA CSLC before correlating',
    async (method) => {
      const simulated = simulateFlattenedPair({ size, offset: pair(0.3, -2.3) });
      const [reference, secondary] = await Promise.all(
        [simulated.reference, simulated.secondary].map(async (samples) => {
          const { files, datasets } = await discoverBlobs({
            'a.h5': await encodeOperaProduct(simulated, samples),
          });
          return openDataset(files, datasets[0]);
        }),
      );
      const corner = { row: 0, column: 0, height: 1, width: 8 };
      expect(await readPixels(reference, corner)).toEqual(simulated.reference.slice(0, 16));

      const request = createGridRequest({ reference, secondary }, { ...GRID, method });
      const results = await (await getTestEngine()).correlate(request);
      const score = scoreResults(results, request.layout, simulated.truth);
      expect(score.good).toBe(1);
      expect(score.rms).toBeLessThan(0.03);
    },
  );

  it.each([
    ['precise', pair(0.3)],
    ['precise', pair(-3.25, 2.5)],
    ['adaptive', pair(-3.25, 0.3)],
  ] as const)('with %s, sigma covers the error at %o without layers', async (method, offset) => {
    const params = { ...GRID, method };
    const simulated = simulateFlattenedPair({ size, offset });
    const { good, rms, errorOverSigma, results } = await correlateAndScore(simulated, params);
    expect(good).toBe(1);
    expect(rms).toBeLessThan(0.05);
    expect(errorOverSigma).toBeLessThan(1.33);
    const batched = await correlateAndScore(simulated, params, { batchShape: pair(2, 3) });
    expectSameResults(batched.results, results);
  });

  it('coherent rejects them without layers', async () => {
    const measuring = correlateAndScore(simulateFlattenedPair({ size }), {
      ...GRID,
      method: 'coherent',
    });
    await expect(measuring).rejects.toThrow(/not band-limited.*Choose the method precise/);
  });
});
