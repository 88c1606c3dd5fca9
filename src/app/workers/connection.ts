import type {
  CallOptions,
  Endpoint,
  InputOf,
  Operations,
  OutputOf,
  Reply,
  Request,
  UpdateOf,
} from './protocol';

interface PendingCall {
  resolve(output: unknown): void;
  reject(error: unknown): void;
  onUpdate?(update: unknown): void;
}

/** The calling side of an endpoint that `serve` answers. */
export class Connection<Served extends Operations> {
  readonly #pending = new Map<number, PendingCall>();
  #nextId = 0;

  constructor(private readonly endpoint: Endpoint) {
    endpoint.onmessage = ({ data }: MessageEvent<Reply>) => {
      const call = this.#pending.get(data.id);
      if (data.type === 'update') call?.onUpdate?.(data.update);
      else if (data.type === 'result') call?.resolve(data.output);
      else call?.reject(Object.assign(new Error(data.message), { name: data.name }));
    };
  }

  get callsInFlight(): number {
    return this.#pending.size;
  }

  /** Aborting rejects at once, without waiting for the worker, and drops later updates. */
  async call<Name extends keyof Served & string>(
    name: Name,
    input: InputOf<Served[Name]>,
    { signal, onUpdate, transfer, priority }: CallOptions<UpdateOf<Served[Name]>> = {},
  ): Promise<OutputOf<Served[Name]>> {
    signal?.throwIfAborted();
    const id = this.#nextId++;
    const abort = () => {
      this.#send({ type: 'abort', id });
      this.#pending.get(id)?.reject(signal?.reason);
    };
    signal?.addEventListener('abort', abort);
    try {
      return await new Promise<OutputOf<Served[Name]>>((resolve, reject) => {
        this.#pending.set(id, { resolve, reject, onUpdate });
        this.#send({ type: 'call', id, name, input, priority }, transfer);
      });
    } finally {
      this.#pending.delete(id);
      signal?.removeEventListener('abort', abort);
    }
  }

  failPending(error: Error): void {
    for (const call of this.#pending.values()) call.reject(error);
  }

  #send(request: Request, transfer?: Transferable[]): void {
    this.endpoint.postMessage(request, { transfer });
  }
}

/** The least busy of several connections. */
export function selectConnection<Served extends Operations>(
  connections: readonly Connection<Served>[],
): Connection<Served> {
  return connections.reduce((best, next) =>
    next.callsInFlight < best.callsInFlight ? next : best,
  );
}
