import { InputError } from '../../core/errors';
import type { ByteSource } from '../sources/byte-source';
import { READER_LIMITS } from '../limits';
import { readText } from './text';

function foldKey(key: string): string {
  return key.trim().toLowerCase().replace(/\s+/g, ' ');
}

/** The number that is the first word of `text`, if it is one. Units may follow. */
export function parseLeadingNumber(text: string | undefined): number | undefined {
  const word = text?.trim().split(/\s/, 1)[0] ?? '';
  if (/^[+-]?nan$/i.test(word)) return Number.NaN;
  return word === '' || !Number.isFinite(Number(word)) ? undefined : Number(word);
}

/** A header's values by key, in any letter case and spacing. Of repeated keys the last counts. */
export class HeaderFields {
  readonly fileName: string;
  readonly #values = new Map<string, string>();

  constructor(fileName: string, entries: Iterable<readonly [string, string | undefined]>) {
    this.fileName = fileName;
    for (const [key, value] of entries) {
      if (value?.trim()) this.#values.set(foldKey(key), value.trim());
    }
  }

  text(key: string): string | undefined {
    return this.#values.get(foldKey(key));
  }

  number(key: string): number | undefined {
    return parseLeadingNumber(this.text(key));
  }

  /** Required unless there is a fallback. */
  integer(key: string, { min = 0, max = Number.MAX_SAFE_INTEGER, fallback = Number.NaN } = {}) {
    const value = this.text(key) === undefined ? fallback : (this.number(key) ?? Number.NaN);
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    const range = max === Number.MAX_SAFE_INTEGER ? `${min} or more` : `${min} to ${max}`;
    throw this.#createError(key, `a whole number, ${range}`);
  }

  /** A width or a height. */
  side(key: string): number {
    return this.integer(key, { min: 1, max: READER_LIMITS.imageSide });
  }

  /** Required unless there is a fallback. */
  choice<T>(key: string, choices: Readonly<Record<string, T>>, fallback?: T): T {
    const word = this.text(key)?.split(/\s/, 1)[0].toLowerCase();
    if (word === undefined && fallback !== undefined) return fallback;
    const match = Object.entries(choices).find(([name]) => name.toLowerCase() === word);
    if (match) return match[1];
    throw this.#createError(key, `one of ${Object.keys(choices).join(', ')}`);
  }

  #createError(key: string, expected: string): InputError {
    const text = this.text(key);
    const found =
      text === undefined ? `has no "${key}"` : `gives "${key}" as "${text.slice(0, 40)}"`;
    return new InputError(`${this.fileName} ${found}. Set it to ${expected}.`);
  }
}

interface LineSyntax {
  /** What stands between key and value. */
  readonly separator: RegExp;
  /** What starts a comment. */
  readonly comment: RegExp;
}

export function splitLines(text: string, { separator, comment }: LineSyntax): [string, string][] {
  return text.split('\n').flatMap((fullText) => {
    const line = fullText.split(comment, 1)[0].trim();
    const match = separator.exec(line);
    return match ? [[line.slice(0, match.index), line.slice(match.index + match[0].length)]] : [];
  });
}

export async function readFields(source: ByteSource, syntax: LineSyntax): Promise<HeaderFields> {
  const text = await readText(source, READER_LIMITS.textHeaderBytes);
  return new HeaderFields(source.name, splitLines(text, syntax));
}
