import { constants } from 'node:os';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const cleanups = new Set<() => void>();

/** Runs `cleanup` when the result is disposed, or earlier if a stop signal ends the process. */
export function registerCleanup(cleanup: () => void): Disposable {
  cleanups.add(cleanup);
  return {
    [Symbol.dispose]() {
      cleanups.delete(cleanup);
      cleanup();
    },
  };
}

/** The handlers are never removed: Node drops a pending signal when its last handler is. */
export function installStopHandlers(): void {
  for (const signal of STOP_SIGNALS) {
    process.once(signal, () => {
      try {
        for (const cleanup of [...cleanups].reverse()) cleanup();
      } finally {
        process.kill(process.pid, signal);
        // PID 1 of a container is not terminated by a signal that has no handler.
        process.exit(128 + constants.signals[signal]);
      }
    });
  }
}
