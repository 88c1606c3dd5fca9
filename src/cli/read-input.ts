import { readFile, stat } from 'node:fs/promises';
import { InputError } from '../core/errors';
import { formatBytes } from '../core/format';
import { describeSystemError } from '../node/system-error';
import { decodeText } from '../io/headers/text';

/** Reads a file that a flag names, whole. An image named by mistake is refused unread. */
export async function readInput(
  flag: string,
  path: string,
  limitBytes: number,
): Promise<Uint8Array> {
  const throwReadError = (cause: unknown): never => {
    throw new InputError(
      `${path} (${flag}) cannot be read: ${describeSystemError(cause)}. Check the path.`,
      {
        cause,
      },
    );
  };
  const { size } = await stat(path).catch(throwReadError);
  if (size > limitBytes) {
    throw new InputError(
      `${path} (${flag}) holds ${formatBytes(size)}, over the limit of ${formatBytes(limitBytes)}. Check that it is the right file.`,
    );
  }
  return readFile(path).catch(throwReadError);
}

export async function readTextInput(
  flag: string,
  path: string,
  limitBytes: number,
): Promise<string> {
  return decodeText(await readInput(flag, path, limitBytes));
}
