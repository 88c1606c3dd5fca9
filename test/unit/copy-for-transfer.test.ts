import { expect, test } from 'vitest';
import { copyForTransfer } from '../../src/app/workers/copy-for-transfer';

test('transferring the copy delivers every array and detaches none of the input', async () => {
  const length = 2 ** 17;
  const range = Float32Array.from({ length }, (_, index) => index);
  const input = { raw: { range, gross: Int32Array.of(1, 2) }, processed: { range }, names: ['a'] };
  const { copy, transfer } = await copyForTransfer(input);
  expect(transfer).toHaveLength(1);
  const received = structuredClone(copy, { transfer });
  expect(copy.raw.range).toHaveLength(0);
  expect(range).toHaveLength(length);
  expect(received).toEqual(input);
});
