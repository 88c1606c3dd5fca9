import { z } from 'zod';
import { getErrorMessage } from '../../core/errors';
import { createCorruptFileError } from '../errors';
import { READER_LIMITS } from '../limits';
import type { ByteSource } from '../sources/byte-source';
import { readText } from './text';

/** Parses and validates a JSON header. An error names the file and the first invalid field. */
export function parseJson<T>(fileName: string, text: string, schema: z.ZodType<T>): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch (error) {
    const reason =
      error instanceof z.ZodError
        ? `its field "${error.issues[0].path.join('.').slice(0, 80)}" is missing or invalid`
        : `it is truncated or is not JSON (${getErrorMessage(error).slice(0, 80)})`;
    throw createCorruptFileError(fileName, reason, error);
  }
}

export async function readJson<T>(
  source: ByteSource,
  schema: z.ZodType<T>,
  fileName = source.name,
) {
  return parseJson(fileName, await readText(source, READER_LIMITS.xmlHeaderBytes), schema);
}
