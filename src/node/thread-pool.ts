// Pools of worker threads, which start on demand.
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { parentPort, Worker } from 'node:worker_threads';
import { getErrorMessage } from '../core/errors';

type Reply<Output> = { readonly output: Output } | { readonly failure: string };

export const MAX_THREADS = Math.min(availableParallelism(), 12);

/** Runs jobs in `NAME.worker.ts`. That is a file of the build, so there is no pool when run from source. */
export function createThreadPool<Job, Output>(name: string) {
  const url = new URL(name + '.worker.mjs', import.meta.url);
  if (!existsSync(url)) return undefined;
  const threads = new Set<ReturnType<typeof startThread>>();
  let lastId = 0;

  function startThread() {
    const worker = new Worker(url, { execArgv: [] });
    const pending = new Map<number, (reply: Reply<Output>) => void>();
    const thread = { worker, pending };
    worker.on('message', (reply: Reply<Output> & { id: number }) => {
      pending.get(reply.id)?.(reply);
      pending.delete(reply.id);
      // An idle thread must not keep the process alive.
      if (pending.size === 0) worker.unref();
    });
    worker.on('error', (error) => {
      threads.delete(thread);
      for (const settle of pending.values()) settle({ failure: getErrorMessage(error) });
    });
    threads.add(thread);
    return thread;
  }

  return (job: Job, transfer?: ArrayBuffer[]) =>
    new Promise<Output>((resolve, reject) => {
      const [idlest] = [...threads].sort((a, b) => a.pending.size - b.pending.size);
      const { worker, pending } =
        idlest && (idlest.pending.size === 0 || threads.size >= MAX_THREADS)
          ? idlest
          : startThread();
      const id = ++lastId;
      pending.set(id, (reply) =>
        'output' in reply ? resolve(reply.output) : reject(new Error(reply.failure)),
      );
      worker.ref();
      worker.postMessage({ id, job }, transfer);
    });
}

/** Answers the jobs of a pool. The buffers of `listBuffers` are moved, not copied. */
export function serveJobs<Output>(
  runJob: (job: never) => Promise<Output>,
  listBuffers: (output: Output) => ArrayBuffer[],
): void {
  parentPort?.on('message', ({ id, job }: { id: number; job: never }) => {
    runJob(job).then(
      (output) => parentPort?.postMessage({ id, output }, listBuffers(output)),
      (error: unknown) => parentPort?.postMessage({ id, failure: getErrorMessage(error) }),
    );
  });
}
