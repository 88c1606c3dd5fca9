/** What an operation may do while it runs in a worker. */
export interface Task<Update = never> {
  readonly signal: AbortSignal;
  /** Sends progress or partial results to the caller, always ahead of the final result. */
  emit(update: Update, transfer?: Transferable[]): void;
  /** Names buffers of the final result that are moved, not copied. */
  transfer(...buffers: Transferable[]): void;
}

/** A function that a worker serves. Its input and output must be cloneable. */
export type Operation = (input: never, task: never) => unknown;

export type Operations = Record<string, Operation>;

export type InputOf<Served extends Operation> = Parameters<Served>[0];
export type OutputOf<Served extends Operation> = Awaited<ReturnType<Served>>;
export type UpdateOf<Served extends Operation> =
  Parameters<Served>[1] extends Task<infer Update> ? Update : never;

/** The preview outranks what is in view, which outranks the reads of a full run. */
export const PRIORITIES = ['preview', 'view', 'bulk'] as const;
export type Priority = (typeof PRIORITIES)[number];

export interface CallOptions<Update> {
  readonly signal?: AbortSignal;
  readonly onUpdate?: (update: Update) => void;
  readonly transfer?: Transferable[];
  /** The priority in a reading worker's queue. Without one, the call starts at once. */
  readonly priority?: Priority;
}

export type Request =
  | { type: 'call'; id: number; name: string; input: unknown; priority?: Priority }
  | { type: 'abort'; id: number };

export type Reply =
  | { type: 'update'; id: number; update: unknown }
  | { type: 'result'; id: number; output: unknown }
  | { type: 'error'; id: number; name: string; message: string };

/** A worker, a worker's own scope or a message port. */
export interface Endpoint {
  postMessage(message: unknown, options?: StructuredSerializeOptions): void;
  onmessage: ((event: MessageEvent) => void) | null;
}

/** The other side ended before it answered. */
export class WorkerLostError extends Error {
  override readonly name = 'WorkerLostError';
}
