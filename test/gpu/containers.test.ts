import { expect, it } from 'vitest';
import { pair } from '../../src/core/axes';
import { runPair } from '../../src/pipeline/run-pair';
import { parseParams } from '../../src/model/parameters';
import { CONTAINER_NAMES, type ContainerName, CONTAINERS } from '../support/containers/containers';
import { openBlobs } from '../support/containers/blobs';
import { TRUE_OFFSET, simulateIntegerPair } from '../support/containers/simulated-pair';
import { getTestEngine } from '../support/gpu';

const images = simulateIntegerPair(64);
const params = parseParams({
  method: 'precise',
  window: pair(32),
  search: pair(4),
  skip: pair(16),
});

async function measureOffsets(name: ContainerName) {
  const reference = await openBlobs(await CONTAINERS[name](images.reference));
  const secondary = await openBlobs(await CONTAINERS[name](images.secondary));
  const { results } = await runPair(
    await getTestEngine(),
    { reference, secondary },
    { params, gross: { kind: 'constant' } },
  );
  return { azimuth: [...results.azimuth], range: [...results.range] };
}

it('gives the same offsets for the same pixels in any container', async () => {
  const expected = await measureOffsets('ISCE');
  expect(expected.azimuth[0]).toBeCloseTo(TRUE_OFFSET.azimuth, 1);
  expect(expected.range[0]).toBeCloseTo(TRUE_OFFSET.range, 1);
  for (const name of CONTAINER_NAMES) expect(await measureOffsets(name), name).toEqual(expected);
});
