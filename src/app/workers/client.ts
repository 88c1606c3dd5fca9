import type * as analysisOperations from './analysis/operations';
import { clamp } from '../../core/math';
import { selectConnection, type Connection } from './connection';
import type * as engineOperations from './engine/operations';
import type { ImageSource } from './image-source';
import type * as readerOperations from './reader/operations';
import { SupervisedWorker } from './supervised-worker';

type EngineOperations = typeof engineOperations;
type ReaderOperations = typeof readerOperations;
type AnalysisOperations = typeof analysisOperations;

/** Eight workers reach the most that Chrome reads from a file: about 4 GB/s. */
const READER_COUNT = clamp(navigator.hardwareConcurrency, 2, 8);

const sources = new Map<number, ImageSource>();
let nextImageId = 1;

/** Fires for each engine worker but the first, which needs its settings and images again. */
export const engineRestarts = new EventTarget();

/** A failure here is the worker's exit, which `SupervisedWorker` handles. */
function ignoreLoss(call: Promise<unknown>): void {
  call.catch(() => {});
}

const engine: SupervisedWorker<EngineOperations> = new SupervisedWorker(
  'engine',
  (name) => new Worker(new URL('./engine/main.ts', import.meta.url), { type: 'module', name }),
  {
    onStart: () => readers.forEach((_, slot) => linkReader(slot, engine)),
    onExit: () => engineRestarts.dispatchEvent(new Event('restart')),
  },
);

const readers = Array.from(
  { length: READER_COUNT },
  (_, slot): SupervisedWorker<ReaderOperations> =>
    new SupervisedWorker(
      'reading',
      (name) => new Worker(new URL('./reader/main.ts', import.meta.url), { type: 'module', name }),
      {
        onStart: () => {
          const { connection } = readers[slot];
          for (const [id, source] of sources) {
            ignoreLoss(connection.call('registerImage', { id, source }));
          }
        },
        onExit: () => [engine, analysis].forEach((client) => linkReader(slot, client)),
      },
    ),
);

const analysis: SupervisedWorker<AnalysisOperations> = new SupervisedWorker(
  'analysis',
  (name) => new Worker(new URL('./analysis/main.ts', import.meta.url), { type: 'module', name }),
  { onStart: () => readers.forEach((_, slot) => linkReader(slot, analysis)) },
);

/** Samples and inverted cells go straight from a reader to `client`, never through the main thread. */
function linkReader(
  slot: number,
  client: { connection: Pick<Connection<Pick<EngineOperations, 'connectReader'>>, 'call'> },
): void {
  const { port1, port2 } = new MessageChannel();
  ignoreLoss(readers[slot].connection.call('acceptPort', port1, { transfer: [port1] }));
  ignoreLoss(client.connection.call('connectReader', { slot, port: port2 }, { transfer: [port2] }));
}

export const callEngine: Connection<EngineOperations>['call'] = (...call) =>
  engine.connection.call(...call);

export const callAnalysis: Connection<AnalysisOperations>['call'] = (...call) =>
  analysis.connection.call(...call);

/** Calls the least busy reading worker, by default with the priority `view`. */
export const callReader: Connection<ReaderOperations>['call'] = (name, input, options) =>
  selectConnection(readers.map(({ connection }) => connection)).call(name, input, {
    priority: 'view',
    ...options,
  });

/** Makes an image known to every reading worker, and returns the id for its handle. */
export async function registerImage(source: ImageSource, id = nextImageId++): Promise<number> {
  const calls = readers.map(({ connection }) => connection.call('registerImage', { id, source }));
  sources.set(id, source);
  await Promise.allSettled(calls);
  return id;
}

/** Frees all that the workers and the GPU hold of an image. */
export function closeImage(id: number): void {
  sources.delete(id);
  ignoreLoss(engine.connection.call('closeImage', id));
  for (const { connection } of readers) ignoreLoss(connection.call('closeImage', id));
}
