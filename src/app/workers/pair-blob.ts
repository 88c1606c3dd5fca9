// The pairs of a stack as blobs, which the browser pages to disk and shares between workers.
import type { PairField } from '../../model/stack';
import {
  listOutputBuffers,
  runStackTask,
  type StackTask,
} from '../../postprocess/stack/stack-tasks';
import type { Task } from './protocol';

const PLANE_NAMES = ['azimuth', 'range', 'azimuthVariance', 'rangeVariance', 'covariance'] as const;

export function encodePairField(field: PairField): Blob {
  return new Blob(PLANE_NAMES.map((name) => field[name] as Float32Array<ArrayBuffer>));
}

export async function readPairBlob(blob: Blob, start: number, count: number): Promise<PairField> {
  const planes = PLANE_NAMES.map(async (name, index) => {
    const offset = (index * blob.size) / PLANE_NAMES.length + 4 * start;
    return [name, new Float32Array(await blob.slice(offset, offset + 4 * count).arrayBuffer())];
  });
  return Object.fromEntries(await Promise.all(planes));
}

export async function runBlobTask(input: StackTask<Blob>, task: Task) {
  const output = await runStackTask(input, readPairBlob);
  task.transfer(...listOutputBuffers(output));
  return output;
}
