// The connections of the engine or analysis worker to the reading workers.
import { Connection, selectConnection } from './connection';
import { WorkerLostError } from './protocol';
import type * as readerOperations from './reader/operations';

const readers = new Map<number, Connection<typeof readerOperations>>();

/** Takes a port to the reading worker in `slot`. If it replaces a dead one, the calls to that one fail. */
export function connectReader({ slot, port }: { slot: number; port: MessagePort }): void {
  const replaced = readers.get(slot);
  readers.set(slot, new Connection(port));
  replaced?.failPending(new WorkerLostError('The reading workers keep stopping. Try again.'));
}

export const getReaderCount = () => readers.size;
export const selectReader = () => selectConnection([...readers.values()]);
