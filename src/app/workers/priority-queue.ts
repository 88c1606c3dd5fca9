import { PRIORITIES, type Priority } from './protocol';

/** Runs a few tasks at a time, the most urgent first. The preview never waits for a free slot. */
export class PriorityQueue {
  readonly #waiting: Record<Priority, (() => void)[]> = { preview: [], view: [], bulk: [] };
  #running = 0;

  constructor(private readonly slots: number) {}

  async run<Output>(priority: Priority, task: () => Promise<Output>): Promise<Output> {
    if (priority === 'preview') return task();
    if (this.#running < this.slots) this.#running++;
    else await new Promise<void>((start) => this.#waiting[priority].push(start));
    try {
      return await task();
    } finally {
      const next = PRIORITIES.map((level) => this.#waiting[level]).find(
        (tasks) => tasks.length > 0,
      );
      if (next) next.shift()?.();
      else this.#running--;
    }
  }
}
