import { GpuError } from '../core/errors';

/** Recoverable with a new device. */
export class DeviceLostError extends GpuError {}

/** Recoverable with smaller batches. */
export class OutOfMemoryError extends GpuError {}

/**
 * Makes WebGPU calls and reports their errors, which WebGPU itself only logs while it continues
 * with invalid objects and zeroed results.
 */
export function withErrorScopes<T>(
  device: GPUDevice,
  calls: () => T,
): { value: T; checked: Promise<void> } {
  const filters = ['out-of-memory', 'validation', 'internal'] as const;
  for (const filter of filters) device.pushErrorScope(filter);
  const popAll = () => Promise.all(filters.map(() => device.popErrorScope()));
  let value: T;
  try {
    value = calls();
  } catch (error) {
    void popAll();
    throw error;
  }
  const checked = popAll().then(([internal, validation, outOfMemory]) => {
    // A failed allocation also fails the validation of everything that uses it.
    if (outOfMemory) throw new OutOfMemoryError(`The GPU is out of memory: ${outOfMemory.message}`);
    const error = validation ?? internal;
    if (error) throw new GpuError(`The GPU refused the work: ${error.message}`);
  });
  return { value, checked };
}

/** A valid buffer fails to map only after a device loss. */
export async function mapBuffer(buffer: GPUBuffer, mode: number, bytes?: number): Promise<void> {
  try {
    await buffer.mapAsync(mode, 0, bytes);
  } catch (cause) {
    throw new DeviceLostError('The GPU device was lost.', { cause });
  }
}
