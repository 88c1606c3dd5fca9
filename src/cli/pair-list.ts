import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { InputError } from '../core/errors';
import type { PairPaths } from './open-pair';
import { readTextInput } from './read-input';

const MAX_LIST_BYTES = 10_000_000;
/** The normalized headings of the reference, the secondary and the output directory. */
const HEADINGS = [
  /^(reference|ref|master)(image|slc|file|path)?$/,
  /^(secondary|sec|slave)(image|slc|file|path)?$/,
  /^(?=.)(out|output|pair)?(folder|directory|dir)?(name)?$/,
];
const QUOTED_TEXT = /"[^"]*"/g;

export interface ListedPair {
  readonly line: number;
  /** The reference, the secondary and, optionally, the name of the outputs' directory. */
  readonly cells: readonly string[];
}

/** Splits a line into cells, without its comment. `location` names the line in errors. */
function parseLine(line: string, location: string): string[] {
  const masked = line.replaceAll(QUOTED_TEXT, ({ length }) => '_'.repeat(length));
  const comment = /(?:^|\s)#(\S?)|^sep=.$/.exec(masked);
  const content = masked.slice(0, comment?.index).trim();
  if (!content) return [];
  const delimiter = ['\t', ';', ','].find((candidate) => content.includes(candidate));
  // Spreadsheets do not quote a value for its "#".
  if (delimiter && comment?.[1]) {
    throw new InputError(
      `${location}: "#" may start a comment or be part of a value. Quote the value, or put a space after the "#" of a comment.`,
    );
  }
  let start = 0;
  const cells = masked
    .slice(0, comment?.index)
    .split(delimiter ?? /\s/)
    .map(({ length }) => {
      const cell = line.slice(start, start + length).trim();
      start += length + 1;
      if (!cell.startsWith('"')) return cell;
      if (/^("[^"]*")+$/.test(cell)) return cell.slice(1, -1).replaceAll('""', '"').trim();
      throw new InputError(
        `${location}: quotation marks must enclose a whole value: ${cell.slice(0, 80)}`,
      );
    });
  return delimiter ? cells : cells.filter(Boolean);
}

function findColumnIndices({ cells }: ListedPair): number[] {
  const headings = cells.map((cell) => cell.toLowerCase().replaceAll(/\([^()]*\)|[\s_:*-]/g, ''));
  return HEADINGS.map((pattern) => headings.findIndex((heading) => pattern.test(heading)));
}

function trimEmptyCells(cells: readonly string[]): string[] {
  return cells.slice(0, cells.findLastIndex(Boolean) + 1);
}

/** Orders the cells of the rows under the header. Throws where that would drop a pair or a value. */
function applyHeader(path: string, rows: readonly ListedPair[], headerIndex: number): ListedPair[] {
  const header = rows[headerIndex];
  const indices = findColumnIndices(header);
  const isPath = (cell: string) =>
    /[/\\]|\.[a-z]\w*$/i.test(cell) || existsSync(resolvePath(cell, path));
  const misplaced = rows
    .slice(0, headerIndex)
    .find(({ cells }) => cells.filter((cell) => cell && isPath(cell)).length >= 2);
  if (misplaced) {
    throw new InputError(
      `${path}, line ${misplaced.line} has a pair above the header (line ${header.line}). Move it down, or start it with "#".`,
    );
  }
  const unknown = header.cells.find(
    (cell, index) => !indices.includes(index) && /folder|director|output/i.test(cell),
  );
  if (unknown && indices[2] < 0) {
    throw new InputError(
      `${path}, line ${header.line}: the heading "${unknown}" is unknown. Head the output directory's column "directory".`,
    );
  }
  return rows.slice(headerIndex + 1).map(({ line, cells }) => {
    if (trimEmptyCells(cells).length > header.cells.length) {
      throw new InputError(
        `${path}, line ${line} has more values than the header's ${header.cells.length} columns. Add a heading, or quote values that contain the separator.`,
      );
    }
    return { line, cells: trimEmptyCells(indices.map((index) => cells[index] ?? '')) };
  });
}

/**
 * The pairs of a list, without comments and blank lines. An ambiguous line is an error for the
 * whole list; a line with a wrong path or cell count fails only when it is run.
 */
export async function readPairList(path: string): Promise<ListedPair[]> {
  const rows = (await readTextInput('--pairs', path, MAX_LIST_BYTES))
    .replaceAll('\u00a0', ' ')
    .split(/\r\n?|\n/)
    .flatMap((text, index) => {
      const cells = text ? parseLine(text, `${path}, line ${index + 1}`) : [];
      return cells.some(Boolean) ? [{ line: index + 1, cells }] : [];
    });
  const headerIndex = rows.findIndex((row) => {
    const [reference, secondary] = findColumnIndices(row);
    return reference >= 0 && secondary >= 0;
  });
  const pairs =
    headerIndex >= 0
      ? applyHeader(path, rows, headerIndex)
      : rows.map(({ line, cells }) => ({ line, cells: trimEmptyCells(cells) }));
  if (pairs.length > 0) return pairs;
  throw new InputError(
    `${path} (--pairs) lists no pair. Expected a reference and a secondary on each line.`,
  );
}

/** A relative path starts from the list's directory or, failing that, the working directory. */
function resolvePath(path: string, listPath: string): string {
  const siblingPath = join(dirname(listPath), path);
  return !isAbsolute(path) && (existsSync(siblingPath) || existsSync(`${siblingPath}.vrt`))
    ? siblingPath
    : path;
}

export function resolvePairPaths({ cells }: ListedPair, listPath: string): PairPaths {
  if (cells.length < 2 || cells.length > 3 || cells.includes('')) {
    throw new InputError(
      `Expected a reference, a secondary and at most a directory name, but found ${cells.filter(Boolean).length} item(s). Put "quotes" around a path that has spaces.`,
    );
  }
  return { reference: resolvePath(cells[0], listPath), secondary: resolvePath(cells[1], listPath) };
}
