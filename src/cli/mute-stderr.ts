import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';
import { createWebGpu } from '../node/gpu';

const STDERR = 2;

/** Loads `node:ffi` without its warning that it is experimental. */
function loadLibc() {
  // oxlint-disable-next-line typescript/unbound-method -- It is only put back.
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return process.getBuiltinModule('node:ffi')?.dlopen(null, {
      dup: { arguments: ['i32'], return: 'i32' },
      dup2: { arguments: ['i32', 'i32'], return: 'i32' },
    });
  } finally {
    process.emitWarning = emitWarning;
  }
}

let libc: ReturnType<typeof loadLibc> | undefined;

/** Discards what native code writes to standard error during the synchronous `call`. */
function callWithoutStderr<T>(call: () => T): T {
  if (process.platform === 'linux') libc ??= loadLibc();
  if (!libc) return call();
  const { dup, dup2 } = libc.functions;
  const [saved, sink] = [dup(STDERR), openSync(devNull, 'w')];
  dup2(sink, STDERR);
  try {
    return call();
  } finally {
    dup2(saved, STDERR);
    for (const descriptor of [saved, sink]) closeSync(descriptor);
  }
}

/** Dawn and Mesa print warnings while they enumerate drivers, and have no option against it. */
export async function createQuietWebGpu(...flags: string[]): Promise<GPU> {
  const webgpu = await createWebGpu(...flags);
  const requestAdapter = webgpu.requestAdapter.bind(webgpu);
  return Object.defineProperty(webgpu, 'requestAdapter', {
    configurable: true,
    value: (options?: GPURequestAdapterOptions) => callWithoutStderr(() => requestAdapter(options)),
  });
}
