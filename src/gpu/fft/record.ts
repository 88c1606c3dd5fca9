import type { Args } from '../kernel';
import type { Dispatch, Recorder, Scratch } from '../recorder';
import type { Pass } from './line-pass';
import type { PortBuffer } from './ports';

/** Records passes over a batch of `args.items`. `buffers` holds the buffers that their ports name. */
export function recordPasses(
  recorder: Recorder,
  passes: readonly Pass[],
  buffers: Dispatch['buffers'],
  args: Args & { items: number },
): void {
  const temporaries = new Map<string, Scratch>();
  const resolveBuffer = ({ name, own }: PortBuffer) => {
    if (own === undefined) return buffers[name];
    if (typeof own !== 'number') return recorder.upload(name, own);
    const key = `${name} ${own}`;
    const scratch = temporaries.get(key) ?? recorder.scratch(name, own * args.items);
    temporaries.set(key, scratch);
    return scratch;
  };
  for (const { kernel, bindings, workgroupsPerItem, workPerItem } of passes) {
    recorder.dispatch({
      kernel,
      args,
      buffers: Object.fromEntries(bindings.map((buffer) => [buffer.name, resolveBuffer(buffer)])),
      groups: Math.ceil(workgroupsPerItem * args.items),
      work: workPerItem * args.items,
    });
  }
  recorder.recycle(...temporaries.values());
}

/** The maximum size per item of any temporary buffer, in bytes. */
export function getTemporaryBytes(passes: readonly Pass[]): number {
  const owned = passes.flatMap(({ bindings }) => bindings.map(({ own }) => own));
  return Math.max(0, ...owned.filter((own) => typeof own === 'number'));
}
