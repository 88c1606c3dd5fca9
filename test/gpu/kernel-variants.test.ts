import { expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import type { Args, Kernel } from '../../src/gpu/kernel';
import { Recorder } from '../../src/gpu/recorder';
import { getTestGpu } from '../support/gpu';

const SOURCE = `
@group(0) @binding(1) var<storage, read_write> sum: f32;
@compute @workgroup_size(1) fn main() {
  sum = f32(Kind(SCALAR)) + f32(PAIR.y) + TABLE[1] + f32(vec2i(args.extra).y);
}`;
const DEFAULT_CONSTANTS = { Kind: 'f32', SCALAR: 1.5, PAIR: pair(10), TABLE: [0, 100] };

async function runSumKernel(changes: Kernel['constants'], args: Args = { extra: 1000 }) {
  const recorder = new Recorder();
  const sum = recorder.scratch('sum', 4);
  const kernel = {
    label: 'sum',
    sources: [SOURCE],
    constants: { ...DEFAULT_CONSTANTS, ...changes },
  };
  recorder.dispatch({ kernel, args, buffers: { sum }, groups: 1, work: 0 });
  const readback = recorder.read(sum);
  await (await getTestGpu()).run(recorder);
  return readback.floats()[0];
}

test('kernels that differ in one constant, or in the type of an argument, are compiled separately', async () => {
  expect(await runSumKernel({})).toBe(1111.5);
  expect(await runSumKernel({ Kind: 'i32' })).toBe(1111);
  expect(await runSumKernel({ SCALAR: 2.5 })).toBe(1112.5);
  expect(await runSumKernel({ PAIR: pair(20, 10) })).toBe(1121.5);
  expect(await runSumKernel({ TABLE: [0, 200] })).toBe(1211.5);
  expect(await runSumKernel({}, { extra: pair(2000, 1000) })).toBe(2111.5);
});
