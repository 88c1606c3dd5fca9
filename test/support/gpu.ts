import { afterAll } from 'vitest';
import { createEngine, type Engine } from '../../src/engine/engine';
import { Gpu } from '../../src/gpu/gpu';
import { openNodeWebGpu } from '../../src/node/gpu';

let gpu: Promise<Gpu> | undefined;
let engine: Promise<Engine> | undefined;

/** One device per test file, restricted to WebGPU's default limits. Without an adapter the test fails. */
export function getTestGpu(): Promise<Gpu> {
  return (gpu ??= openNodeWebGpu().then((webgpu) => Gpu.open(webgpu, { defaultLimits: true })));
}

/** One engine per test file, with the same limits. */
export function getTestEngine(): Promise<Engine> {
  return (engine ??= openNodeWebGpu().then((webgpu) =>
    createEngine(webgpu, { defaultLimits: true }),
  ));
}

afterAll(async () => {
  (await gpu)?.destroy();
  (await engine)?.destroy();
});
