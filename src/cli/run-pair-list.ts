// `--pairs`: one run for each line, in MintPy's directory layout.
import { join } from 'node:path';
import { InputError, getErrorMessage } from '../core/errors';
import { parseDateInPath } from '../io/headers/dates';
import { formatDatePair } from '../model/acquisition-time';
import { IMAGE_ROLES } from '../model/raster';
import { resolveOutputLocation } from '../node/write-outputs';
import { EXIT_CODES } from './exit-codes';
import { openPair, type OpenPair } from './open-pair';
import { type ListedPair, resolvePairPaths, readPairList } from './pair-list';
import { processPair, type RunContext } from './run-pair';

/** The directory that a line's outputs go in. */
function getDirectoryName({ cells }: ListedPair, { images, paths }: OpenPair): string {
  const explicitName = cells.at(2);
  if (explicitName !== undefined) {
    if (/^\.\.?$|[/\\]/.test(explicitName))
      throw new InputError(
        `"${explicitName}" is a path. Give just a name for the pair's directory.`,
      );
    return explicitName;
  }
  const dates = IMAGE_ROLES.map((role) => {
    const date = images[role].info.date ?? parseDateInPath(paths[role]);
    if (date) return date;
    throw new InputError(
      `${paths[role]} has no date in its header or path. Add the pair's directory name, YYYYMMDD_YYYYMMDD, to the line.`,
    );
  });
  return formatDatePair(dates);
}

/** The directory name, if the line's text alone determines it. */
function predictDirectoryName({ cells }: ListedPair): string | undefined {
  const dates = cells.slice(0, 2).flatMap((path) => parseDateInPath(path) ?? []);
  return cells.at(2) ?? (dates.length === 2 ? formatDatePair(dates) : undefined);
}

/**
 * The first of the `earlier` lines that writes to `directory` too. Tasks run concurrently, so each
 * derives this from the list. Lines that name other dates are not opened.
 */
async function findEarlierLine(
  directory: string,
  entry: ListedPair,
  earlier: readonly ListedPair[],
  open: (entry: ListedPair) => Promise<OpenPair>,
): Promise<number | undefined> {
  const possibleNames = [undefined, directory, predictDirectoryName(entry)];
  for (const other of earlier.filter((each) =>
    possibleNames.includes(predictDirectoryName(each)),
  )) {
    try {
      if (getDirectoryName(other, await open(other)) === directory) return other.line;
    } catch (error) {
      // An invalid line writes nothing, and its own task reports it.
      if (!(error instanceof InputError)) throw error;
    }
  }
  return undefined;
}

/** Runs each pair of `--pairs`, continuing after a failure, and returns the exit code. */
export async function runPairList(context: RunContext, listPath: string): Promise<number> {
  const { flags, log } = context;
  const entries = await readPairList(listPath);
  if (flags.task !== undefined && flags.task >= entries.length) {
    throw new InputError(
      `--task must be from 0 to ${entries.length - 1} for the pairs of ${listPath}, not ${flags.task}.`,
    );
  }
  const { directory, name } = resolveOutputLocation(flags);
  if (!name.includes('offset'))
    log(`MintPy looks for "offset" in a file's name, which "${name}" lacks.`);

  const openEntry = (entry: ListedPair) =>
    openPair(resolvePairPaths(entry, listPath), flags, context.settings);
  const linesByDirectory = new Map<string, number>();
  const failures: { line: number; error: unknown }[] = [];
  const counts = { done: 0, skipped: 0 };
  for (const entry of flags.task === undefined ? entries : [entries[flags.task]]) {
    const { line } = entry;
    log(`Line ${line}: ${entry.cells.join(' ')}`);
    try {
      const pair = await openEntry(entry);
      const pairDirectory = getDirectoryName(entry, pair);
      const conflictingLine =
        flags.task === undefined
          ? linesByDirectory.get(pairDirectory)
          : await findEarlierLine(pairDirectory, entry, entries.slice(0, flags.task), openEntry);
      if (conflictingLine)
        throw new InputError(
          `Line ${conflictingLine} writes to ${pairDirectory} too. Add another directory name to this line.`,
        );
      linesByDirectory.set(pairDirectory, line);
      counts[
        await processPair(context, pair, { directory: join(directory, pairDirectory), name })
      ]++;
    } catch (error) {
      log(`Failed: ${getErrorMessage(error)}`);
      failures.push({ line, error });
    }
  }

  log(`${counts.done} done, ${counts.skipped} skipped as finished, ${failures.length} failed.`);
  for (const { line, error } of failures)
    log(`  ${listPath}, line ${line}: ${getErrorMessage(error)}`);
  if (failures.length === 0) return EXIT_CODES.success;
  return failures.every(({ error }) => error instanceof InputError)
    ? EXIT_CODES.invalidInput
    : EXIT_CODES.failure;
}
