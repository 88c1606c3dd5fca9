// Opens results as runs, for both entry points of the library.
import type { FileSet } from '../io/sources/file-set';
import type { Params } from '../model/parameter-table';
import { parseParams } from '../model/parameters';
import { getPairInfo, type ImagePair } from '../model/raster';
import type { RunRecord } from '../model/run-record';
import { ARGUMENT_SCHEMAS, parseArgument } from './arguments';

export interface NamedRun extends RunRecord {
  readonly name: string;
  /** What was assumed or converted. */
  readonly notes: readonly string[];
}

export async function readResultRuns(
  files: FileSet,
  images?: ImagePair,
  params: Partial<Params> = {},
): Promise<NamedRun[]> {
  parseArgument('images', images, ARGUMENT_SCHEMAS.images.optional());
  parseArgument('params', params, ARGUMENT_SCHEMAS.params);
  const context = { params: parseParams(params), ...(images && getPairInfo(images)) };
  const { readResultFiles } = await import('../pipeline/read-results');
  return Array.fromAsync(
    readResultFiles(files, context, async () => images?.terrain),
    ({ record, name, notes }) => ({ ...record, name, notes }),
  );
}
