import { expect, test, vi } from 'vitest';
import { createEngine } from '../../src/engine/engine';
import { Gpu } from '../../src/gpu/gpu';
import { openNodeWebGpu } from '../../src/node/gpu';

test('destroy during the recovery from a device loss destroys the new device', async () => {
  const engine = await createEngine(await openNodeWebGpu());
  await engine.withGpu(async (gpu) => gpu.destroy());
  using open = vi.spyOn(Gpu, 'open');
  const callback = vi.fn(async () => {});
  const pending = engine.withGpu(callback);
  engine.destroy();
  await expect(pending).rejects.toThrow('The engine has been destroyed');
  expect(callback).not.toHaveBeenCalled();
  expect(open.mock.settledResults.map(({ value }) => value.isLost)).toEqual([true]);
});
