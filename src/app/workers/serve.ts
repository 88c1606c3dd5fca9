import { getErrorMessage } from '../../core/errors';
import { PriorityQueue } from './priority-queue';
import type { Endpoint, Operations, Reply, Request } from './protocol';

/** Two at a time, so that one can decode while the other waits for the disk. */
const queue = new PriorityQueue(2);

/** Answers the calls of a `Connection`. */
export function serve(endpoint: Endpoint, operations: Operations): void {
  const running = new Map<number, AbortController>();
  const send = (reply: Reply, transfer?: Transferable[]) =>
    endpoint.postMessage(reply, { transfer });

  async function handleCall({ id, name, input, priority = 'preview' }: Request & { type: 'call' }) {
    const controller = new AbortController();
    running.set(id, controller);
    const moved: Transferable[] = [];
    const task = {
      signal: controller.signal,
      emit: (update: unknown, transfer?: Transferable[]) =>
        send({ type: 'update', id, update }, transfer),
      transfer: (...buffers: Transferable[]) => moved.push(...buffers),
    };
    try {
      const output = await queue.run(priority, async () => {
        task.signal.throwIfAborted();
        return operations[name](input as never, task as never);
      });
      send({ type: 'result', id, output }, moved);
    } catch (error) {
      const errorName = error instanceof Error ? error.name : 'Error';
      send({ type: 'error', id, name: errorName, message: getErrorMessage(error) });
    } finally {
      running.delete(id);
    }
  }

  endpoint.onmessage = ({ data }: MessageEvent<Request>) => {
    if (data.type === 'call') void handleCall(data);
    else running.get(data.id)?.abort();
  };
}

/** Serves the main thread, and never releases a lock: its release is the only sign that a worker exited. */
export function servePage(operations: Operations): void {
  serve(self, operations);
  void navigator.locks.request(self.name, () => {
    self.postMessage({ type: 'alive' });
    return new Promise<never>(() => {});
  });
}
