import { expect, type Page, type Worker } from '@playwright/test';

/** What `blockGpu` adds to the engine worker's scope. */
interface BlockedGpu {
  device?: GPUDevice;
  waiting?: (() => void)[];
}

export async function listWorkers(
  page: Page,
  role: 'engine' | 'reading' | 'analysis',
): Promise<Worker[]> {
  const workers = page.workers();
  const names = await Promise.all(workers.map((worker) => worker.evaluate(() => self.name)));
  return workers.filter((_, index) => names[index].startsWith(role));
}

/** Ends a worker from within, without any event for the page. */
export async function terminateWorker(worker: Worker): Promise<void> {
  const closed = worker.waitForEvent('close');
  await worker.evaluate(() => void setTimeout(() => self.close()));
  await closed;
}

/**
 * Holds back the GPU's results, so that a fault strikes in mid-run on a machine of any speed.
 * Everything else about the device is real.
 */
export async function blockGpu(page: Page) {
  const [engine] = await listWorkers(page, 'engine');
  await engine.evaluate(() => {
    const held = self as BlockedGpu;
    held.waiting = [];
    const [device, buffer] = [GPUDevice.prototype, GPUBuffer.prototype];
    const createCommandEncoder = Reflect.get(device, 'createCommandEncoder');
    device.createCommandEncoder = function (descriptor) {
      held.device = this;
      return createCommandEncoder.call(this, descriptor);
    };
    const mapAsync = Reflect.get(buffer, 'mapAsync');
    buffer.mapAsync = async function (mode, ...range) {
      const { waiting } = held;
      if (waiting && mode === GPUMapMode.READ) await new Promise<void>((go) => waiting.push(go));
      return mapAsync.call(this, mode, ...range);
    };
  });
  return {
    /** Lets results through one at a time, until the condition holds. */
    async stepUntil(condition: () => Promise<boolean>) {
      const step = async () => {
        if (await condition()) return true;
        await engine.evaluate(() => (self as BlockedGpu).waiting?.shift()?.());
        return false;
      };
      await expect.poll(step, { intervals: [150] }).toBe(true);
    },
    release: () =>
      engine.evaluate(() => {
        const held = self as BlockedGpu;
        for (const go of held.waiting ?? []) go();
        held.waiting = undefined;
      }),
    loseDevice: () => engine.evaluate(() => (self as BlockedGpu).device!.destroy()),
    /** From now on every compute pass breaks a rule of WebGPU. */
    breakValidation: () =>
      engine.evaluate(() => {
        const pass = GPUComputePassEncoder.prototype;
        const dispatch = Reflect.get(pass, 'dispatchWorkgroups');
        pass.dispatchWorkgroups = function () {
          return dispatch.call(this, 2 ** 31);
        };
      }),
  };
}
