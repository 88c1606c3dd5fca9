import { yieldToEventLoop } from '../../core/async';

/** Shorter arrays are left to `postMessage`. */
const MIN_COPIED_BYTES = 2 ** 18;

/**
 * Copies the large typed arrays in the nested objects of `input`, one a task, for a call to transfer.
 * `postMessage` would clone all the bands of a run in one long task.
 */
export async function copyForTransfer<Input>(input: Input) {
  const copies = new Map<ArrayBufferView, { readonly buffer: ArrayBuffer }>();
  async function copyValue(value: unknown): Promise<unknown> {
    if (ArrayBuffer.isView(value) && value.byteLength >= MIN_COPIED_BYTES) {
      await yieldToEventLoop();
      return copies.getOrInsertComputed(value, () => (value as Uint8Array).slice());
    }
    if (value?.constructor !== Object) return value;
    const entries = Object.entries(value);
    for (const entry of entries) entry[1] = await copyValue(entry[1]);
    return Object.fromEntries(entries);
  }
  const copy = (await copyValue(input)) as Input;
  return { copy, transfer: Array.from(copies.values(), ({ buffer }) => buffer) };
}
