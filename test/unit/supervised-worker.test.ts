import { afterEach, expect, test, vi } from 'vitest';
import { SupervisedWorker } from '../../src/app/workers/supervised-worker';

afterEach(() => void vi.unstubAllGlobals());

test('a free lock means death only after the worker has said that it held it', () => {
  vi.stubGlobal('navigator', { locks: { request: (_: string, granted: () => void) => granted() } });
  const worker = Object.assign(new EventTarget(), { terminate: vi.fn() });
  const post = (data: object) => worker.dispatchEvent(new MessageEvent('message', { data }));
  const onExit = vi.fn();
  const supervised = new SupervisedWorker('engine', () => worker as unknown as Worker, { onExit });
  const { connection } = supervised;

  post({ type: 'result', id: 0 });
  expect(worker.terminate).not.toHaveBeenCalled();
  expect(supervised.connection).toBe(connection);

  post({ type: 'alive' });
  expect(onExit).toHaveBeenCalledOnce();
  expect(supervised.connection).not.toBe(connection);
});
