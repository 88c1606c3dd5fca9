import { join } from 'node:path';
import { InputError } from '../core/errors';
import { writeDecomposition } from '../node/write-decomposition';
import { resolveOutputLocation } from '../node/write-outputs';
import { needsWriting } from './output-guard';

export interface DecomposeOptions {
  readonly op: string;
  readonly redo?: boolean;
}

export async function decomposeCommand(
  paths: readonly string[],
  { op, redo }: DecomposeOptions,
): Promise<void> {
  const outputPrefix = op.replace(/\.tif$/, '').replace(/(?<=^|[/\\])$/, 'decomposed');
  const location = resolveOutputLocation({ outputPrefix });
  const fileName = `${location.name}.tif`;
  const path = join(location.directory, fileName);
  if (!needsWriting(location.directory, [fileName], paths, redo))
    throw new InputError(`${path} exists. Add --redo to overwrite it, or choose another --op.`);
  for (const note of await writeDecomposition(paths, location)) console.error(note);
  console.error(`Wrote ${path}.`);
}
