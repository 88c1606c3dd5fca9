const POLL_INTERVAL_MS = 1;

let isThrottled = false;

/** Promise resolvers and bound functions are native too, but have no prototype. */
function isAddOnCallback(callback: (...args: never[]) => void): boolean {
  return (
    callback.name === '' && 'prototype' in callback && callback.toString().includes('[native code]')
  );
}

/**
 * While any promise of WebGPU is pending, Dawn polls through the global `setImmediate` (webgpu
 * 0.6.2). That occupies a core which a software adapter needs, so its callback gets a timer instead.
 */
export function throttlePolling(): void {
  if (isThrottled) return;
  isThrottled = true;
  globalThis.setImmediate = new Proxy(setImmediate, {
    apply: (original, _, args: Parameters<typeof setImmediate>) =>
      typeof args[0] === 'function' && isAddOnCallback(args[0])
        ? setTimeout(args[0], POLL_INTERVAL_MS)
        : original(...args),
  });
}
