// The checks that precede writing a set of outputs.
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../core/errors';
import { describeSystemError } from '../node/system-error';
import { listCompanionNames } from '../node/write-outputs';

/** The limit of ext4, APFS and NTFS. */
const MAX_NAME_BYTES = 255;

/** The same for every spelling of a file and every link to it. */
function getFileIdentity(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const { dev, ino } = statSync(path, { bigint: true });
  return `${dev}:${ino}`;
}

function assertWritable(directory: string): void {
  let ancestor = resolve(directory);
  while (!existsSync(ancestor) && dirname(ancestor) !== ancestor) ancestor = dirname(ancestor);
  try {
    if (!statSync(ancestor).isDirectory()) throw new Error('it is a file');
    accessSync(ancestor, constants.W_OK);
  } catch (cause) {
    throw new InputError(
      `Outputs cannot go in ${ancestor}: ${describeSystemError(cause)}. Choose another directory.`,
      { cause },
    );
  }
}

/**
 * Whether a set of outputs is to be written. The first name marks a finished set, as in ISCE.
 * Throws, before any GPU work, if writing would fail or overwrite an input.
 */
export function needsWriting(
  directory: string,
  names: readonly string[],
  inputs: readonly string[],
  redo = false,
): boolean {
  const overlongName = names.find((name) => Buffer.byteLength(name) > MAX_NAME_BYTES);
  if (overlongName)
    throw new InputError(
      `${overlongName} is longer than ${MAX_NAME_BYTES} bytes. Shorten --op or --os.`,
    );
  const targets = names.map((name) => join(directory, name));
  const existing = targets.filter((path) => existsSync(path));
  const companions = listCompanionNames(targets).filter((path) => existsSync(path));
  const affected = [...existing, ...companions];
  const inputsByIdentity = new Map(
    affected.length > 0 ? inputs.map((path) => [getFileIdentity(path), path]) : [],
  );
  for (const path of affected) {
    const input = inputsByIdentity.get(getFileIdentity(path));
    if (input)
      throw new InputError(
        `The output ${path} would overwrite the input ${input}. Choose another name or directory.`,
      );
    if (statSync(path).isDirectory())
      throw new InputError(`The output ${path} is a directory. Choose another name.`);
  }
  if (!redo && existing[0] === targets[0]) return false;
  if (!redo && existing.length > 0) {
    throw new InputError(
      `${existing[0]} exists without ${names[0]}, as after an interrupted run, and would be overwritten. Add --redo, or choose another name.`,
    );
  }
  assertWritable(directory);
  return true;
}
