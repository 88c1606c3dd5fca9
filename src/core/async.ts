// Combinators for promises.

/** Rejects when `signal` aborts. `promise` itself keeps running. */
export function raceWithAbort<T>(promise: Promise<T>, signal?: AbortSignal): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** `Promise.all` that waits for every task even after a failure, as they write to shared memory. */
export async function waitForAll(tasks: readonly Promise<unknown>[]): Promise<void> {
  for (const result of await Promise.allSettled(tasks)) {
    if (result.status === 'rejected') throw result.reason;
  }
}

/** Yields `transform` of each item in order, while it runs for up to `aheadCount` later items. */
export async function* mapAhead<Item, Result>(
  items: Iterable<Item>,
  aheadCount: number,
  transform: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  const pending: Promise<Result>[] = [];
  for (const item of items) {
    const result = transform(item);
    // It is never awaited if an earlier one fails, or if the consumer stops.
    result.catch(() => {});
    if (pending.push(result) > aheadCount) yield pending.shift()!;
  }
  while (pending.length > 0) yield pending.shift()!;
}

/** Resumes in a new task. Unlike a timer, a message is not throttled in a background tab. */
export function yieldToEventLoop(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(undefined);
  });
}
