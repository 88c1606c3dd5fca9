import { expect, onTestFinished, test } from 'vitest';
import { InputError } from '../../src/core/errors';
import { Connection } from '../../src/app/workers/connection';
import { PriorityQueue } from '../../src/app/workers/priority-queue';
import { type Operations, type Task } from '../../src/app/workers/protocol';
import { serve } from '../../src/app/workers/serve';

function connect<Served extends Operations>(operations: Served): Connection<Served> {
  const { port1, port2 } = new MessageChannel();
  onTestFinished(() => port1.close());
  serve(port1, operations);
  return new Connection(port2);
}

test('updates arrive in order and ahead of the result', async () => {
  const count = (upTo: number, task: Task<number>) => {
    for (let value = 1; value <= upTo; value++) task.emit(value);
    return 'counted';
  };
  const updates: number[] = [];
  const result = await connect({ count }).call('count', 3, {
    onUpdate: (value) => updates.push(value),
  });
  expect([...updates, result]).toEqual([1, 2, 3, 'counted']);
});

test('an error keeps its name and message', async () => {
  const refuse = (name: string) => {
    throw new InputError(`${name} is cut short.`);
  };
  await expect(connect({ refuse }).call('refuse', 'a.slc')).rejects.toMatchObject({
    name: 'InputError',
    message: 'a.slc is cut short.',
  });
});

test('an abort rejects the call and reaches the operation', async () => {
  let noticeAbort: () => void;
  const noticed = new Promise<void>((resolve) => (noticeAbort = resolve));
  const wait = (_: undefined, task: Task<'started'>) => {
    task.signal.onabort = noticeAbort;
    task.emit('started');
    return noticed;
  };
  const controller = new AbortController();
  const connection = connect({ wait });
  const call = connection.call('wait', undefined, {
    signal: controller.signal,
    onUpdate: () => controller.abort(),
  });
  await expect(call).rejects.toMatchObject({ name: 'AbortError' });
  await noticed;
  expect(connection.callsInFlight).toBe(0);
});

test('the preview goes ahead of tiles, and tiles ahead of a run', async () => {
  const queue = new PriorityQueue(1);
  const started: string[] = [];
  const priorities = ['bulk', 'bulk', 'view', 'preview'] as const;
  await Promise.all(priorities.map((name) => queue.run(name, async () => started.push(name))));
  expect(started).toEqual(['bulk', 'preview', 'view', 'bulk']);
});
