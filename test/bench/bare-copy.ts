import type { Page } from '@playwright/test';

/** Runs in the page: eight workers read slices, and a ring of mapped buffers takes them to the GPU. */
async function copyToGpu(input: HTMLInputElement): Promise<number> {
  const SLICE = 16 * 2 ** 20;
  const reader = `onmessage = async ({ data: { slice, buffer } }) => {
    // Chromium 156 collects a stream that only its pending read refers to.
    const stream = (self.held = slice.stream()).getReader({ mode: 'byob' });
    for (let filled = 0; filled < slice.size; ) {
      const { value } = await stream.read(new Uint8Array(buffer, filled), { min: slice.size - filled });
      [buffer, filled] = [value.buffer, filled + value.length];
    }
    postMessage(buffer, [buffer]);
  }`;
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: 'high-performance' });
  const device = await adapter!.requestDevice();
  const target = device.createBuffer({ size: SLICE, usage: GPUBufferUsage.COPY_DST });
  const lanes = Array.from({ length: 8 }, () => ({
    worker: new Worker(URL.createObjectURL(new Blob([reader]))),
    staging: device.createBuffer({
      size: SLICE,
      usage: GPUBufferUsage.MAP_WRITE | GPUBufferUsage.COPY_SRC,
    }),
    buffer: new ArrayBuffer(SLICE),
  }));
  const all = [...input.files!].flatMap((file) =>
    Array.from({ length: Math.ceil(file.size / SLICE) }, (_, index) =>
      file.slice(index * SLICE, (index + 1) * SLICE),
    ),
  );
  const copy = async (slices: IterableIterator<Blob>) => {
    const start = performance.now();
    const drain = async (lane: (typeof lanes)[number]) => {
      for (const slice of slices) {
        const mapped = lane.staging.mapAsync(GPUMapMode.WRITE);
        lane.worker.postMessage({ slice, buffer: lane.buffer }, [lane.buffer]);
        lane.buffer = await new Promise(
          (done) => (lane.worker.onmessage = ({ data }) => done(data)),
        );
        await mapped;
        new Uint8Array(lane.staging.getMappedRange()).set(new Uint8Array(lane.buffer));
        lane.staging.unmap();
        const encoder = device.createCommandEncoder();
        encoder.copyBufferToBuffer(lane.staging, 0, target, 0, SLICE);
        device.queue.submit([encoder.finish()]);
      }
    };
    await Promise.all(lanes.map(drain));
    await device.queue.onSubmittedWorkDone();
    return (performance.now() - start) / 1000;
  };
  await copy(all.slice(0, 2 * lanes.length).values());
  const seconds = Math.min(await copy(all.values()), await copy(all.values()));
  for (const { worker } of lanes) worker.terminate();
  device.destroy();
  return seconds;
}

/** How long Chromium takes to move files to the GPU and do nothing with them. */
export async function measureBareCopy(page: Page, paths: readonly string[]): Promise<number> {
  const input = await page.evaluateHandle(() =>
    document.body.appendChild(
      Object.assign(document.createElement('input'), {
        type: 'file',
        multiple: true,
        hidden: true,
      }),
    ),
  );
  await input.setInputFiles(paths);
  return input.evaluate(copyToGpu);
}
