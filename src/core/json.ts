import type { z } from 'zod';
import { InputError, getErrorMessage } from './errors';

/** Indented JSON in which a list of numbers takes one line, not a line a number. */
export function formatJson(value: unknown): string {
  const indented = JSON.stringify(value, undefined, 2);
  // Strings hold no raw line break, so only a list's own items can match.
  return `${indented.replace(/\[\n[\d\s,.e+-]+\]/g, (list) => list.replace(/\s+/g, '').replaceAll(',', ', '))}\n`;
}

interface JsonFormat<Schema extends z.ZodType> {
  /** The value of the file's `format` field. */
  readonly format: string;
  /** The newest `version` that this code can read. */
  readonly version: number;
  /** What such a file is, as in "x.json is not a parameters file". */
  readonly noun: string;
  /** A function selects the schema by the file's `version`. */
  readonly schema: Schema | ((version: number) => Schema);
}

/** Reads a file that Driftscope saved, and checks what it holds beside `format` and `version`. */
export function readVersionedJson<Schema extends z.ZodType>(
  name: string,
  text: string,
  expected: JsonFormat<Schema>,
): z.output<Schema> {
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch (cause) {
    const reason = getErrorMessage(cause);
    throw new InputError(`${name} is not JSON (${reason}). Expected ${expected.noun}.`, { cause });
  }
  const { format, version, ...content }: Record<string, unknown> = Object(parsed);
  if (format !== expected.format || typeof version !== 'number') {
    throw new InputError(
      `${name} is not ${expected.noun}, which begins ` +
        `{"format": "${expected.format}", "version": ${expected.version}, ...}.`,
    );
  }
  if (version > expected.version) {
    throw new InputError(
      `${name} has format version ${version}, and this Driftscope reads up to ${expected.version}. Update Driftscope.`,
    );
  }
  const schema = typeof expected.schema === 'function' ? expected.schema(version) : expected.schema;
  const checked = schema.safeParse(content);
  if (checked.success) return checked.data;
  const [{ path, message }] = checked.error.issues;
  throw new InputError(
    `${name}: ${path.join('.') || 'its content'} is not usable (${message}). Correct it, or save the file again.`,
  );
}

/** The properties `keys` of `value`, in that order. */
export function pickKeys<Value, Key extends keyof Value>(
  value: Value,
  keys: readonly Key[],
): Pick<Value, Key> {
  return Object.fromEntries(keys.map((key) => [key, value[key]])) as Pick<Value, Key>;
}
