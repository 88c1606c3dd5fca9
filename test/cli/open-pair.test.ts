import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { openPair } from '../../src/cli/open-pair';
import type { RunFlags } from '../../src/io/command-line/run-flags';
import { createSafeFiles, createSnapBands } from '../support/containers/containers';
import { writeFiles } from '../support/containers/files';
import { formatDimapHeader } from '../support/containers/headers';
import { createRandomImage } from '../support/containers/image';
import { createTempDirectory } from '../support/temp-directory';

const directory = createTempDirectory();
const image = createRandomImage(8, 6);
const createBursts = (...ids: number[]) => ids.map((id) => ({ id, seconds: 2.75 * id }));

async function openPairInfos(reference: string, secondary: string, flags: RunFlags = {}) {
  const { images } = await openPair(
    { reference: join(directory, reference), secondary: join(directory, secondary) },
    flags,
  );
  return [images.reference.info, images.secondary.info];
}

beforeAll(() => {
  const names = ['VV_slv1_31Mar2023', 'VV_mst_19Mar2023'];
  const dual = [...names, ...names.map((name) => name.replace('VV', 'VH'))];
  writeFiles(directory, {
    'dual/a.dim': formatDimapHeader(
      'a',
      dual.flatMap((name) => [`i_${name}`, `q_${name}`]),
    ),
    'a.dim': formatDimapHeader(
      'a',
      names.flatMap((name) => [`i_${name}`, `q_${name}`]),
    ),
    ...createSnapBands(image, names[0]),
    ...createSnapBands(image, names[1]),
    ...createSafeFiles(image, '2022-04-14', createBursts(7, 8)),
    ...createSafeFiles(image, '2022-04-26', createBursts(8, 9)),
  });
  for (const name of dual) writeFiles(join(directory, 'dual'), createSnapBands(image, name));
});

test('a stack of two dates gives the earlier as the reference, unless datasets are named', async () => {
  const days = async (flags?: RunFlags) =>
    (await openPairInfos('a.dim', 'a.dim', flags)).map(({ date }) => date?.slice(0, 10));
  expect(await days()).toEqual(['2023-03-19', '2023-03-31']);
  expect(await days({ referenceDataset: 'slv1', secondaryDataset: 'mst' })).toEqual([
    '2023-03-31',
    '2023-03-19',
  ]);
});

test('--dataset picks the polarisation of a stack, and never one image for both', async () => {
  const infos = await openPairInfos('dual/a.dim', 'dual/a.dim', { dataset: 'vh' });
  expect(infos.map(({ name }) => name)).toEqual([
    'a.dim VH_mst_19Mar2023',
    'a.dim VH_slv1_31Mar2023',
  ]);
  await expect(openPairInfos('a.dim', 'a.dim', { dataset: 'slv1' })).rejects.toThrow(
    /both the reference and the secondary/,
  );
});

test('a burst is paired with the one over the same ground, or refused', async () => {
  const safes = ['2022-04-14.SAFE', '2022-04-26.SAFE'] as const;
  const infos = await openPairInfos(...safes, { dataset: 'iw1 vv 2' });
  expect(infos.map(({ acquisition }) => acquisition?.burst?.id)).toEqual([8, 8]);
  await expect(openPairInfos(...safes, { dataset: 'iw1 vv 1' })).rejects.toThrow(
    /no burst over the same ground/,
  );
});
