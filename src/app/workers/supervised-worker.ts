import { Connection } from './connection';
import { WorkerLostError, type Operations } from './protocol';

/** A worker that is started on first use, and again after it has died. */
export class SupervisedWorker<Served extends Operations> {
  #connection?: Connection<Served>;

  constructor(
    private readonly role: string,
    private readonly spawn: (name: string) => Worker,
    private readonly hooks: { onStart?: () => void; onExit?: () => void } = {},
  ) {}

  get connection(): Connection<Served> {
    return this.#connection ?? this.#start();
  }

  #start(): Connection<Served> {
    const name = `${this.role} ${crypto.randomUUID()}`;
    const worker = this.spawn(name);
    const connection = new Connection<Served>(worker);
    let hasStarted = false;
    const handleExit = () => {
      if (this.#connection !== connection) return;
      this.#connection = undefined;
      worker.terminate();
      connection.failPending(
        new WorkerLostError(`The ${this.role} worker stopped unexpectedly. Try again.`),
      );
      // One that cannot even load would be restarted for ever.
      if (hasStarted) this.hooks.onExit?.();
    };
    worker.addEventListener('error', handleExit);
    // A reply can come before the worker holds its lock (see `servePage`), and a free lock means death.
    worker.addEventListener('message', ({ data }: MessageEvent<{ type: string }>) => {
      if (data.type !== 'alive') return;
      hasStarted = true;
      void navigator.locks.request(name, handleExit);
    });
    this.#connection = connection;
    this.hooks.onStart?.();
    return connection;
  }
}
