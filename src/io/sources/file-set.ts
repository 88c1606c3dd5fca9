// The file system that drivers see: case-insensitive lookup, references and zip archives.

import type { DecodePool } from '../codecs/decode-block';
import type { ByteSource } from './byte-source';
import { foldName, getDirectory, joinPath, getBaseName, stripExtension } from './paths';

/** The files that drivers can open: dropped files in the web app, or the file system in Node. */
export interface FileSet {
  /** The files and directories that the user named. Others are opened only if these need them. */
  readonly given: readonly string[];
  getKind(path: string): Promise<'file' | 'directory' | undefined>;
  /** Sorted names; none if there is no such directory. */
  list(directory: string): Promise<readonly string[]>;
  open(path: string): Promise<ByteSource>;
  /** Decodes on other threads, where the caller is not already one of many. */
  readonly decodePool?: DecodePool;
  /** Returns a faster source of the same bytes as `inflating`. */
  wrapDeflatedEntry?(inflating: ByteSource, entry: DeflatedEntry): ByteSource;
}

export interface DeflatedEntry {
  readonly zipPath: string;
  /** The deflated bytes, and their offset in the zip. */
  readonly stored: ByteSource;
  readonly start: number;
  /** The size and CRC-32 of the inflated bytes. */
  readonly size: number;
  readonly checksum: number | undefined;
}

/** The names in a directory, by their folded form. Case-sensitive disks can have several. */
interface DirectoryIndex {
  readonly byName: ReadonlyMap<string, readonly string[]>;
  /** By the folded name without its extension. */
  readonly byStem: ReadonlyMap<string, readonly string[]>;
  /** Cached results of `listFiles`, by the text of its pattern. */
  readonly byPattern: Map<string, Promise<readonly string[]>>;
}

const directoryIndexes = new WeakMap<FileSet, Map<string, Promise<DirectoryIndex>>>();

/** Cached, since each raster in a directory of thousands looks up several sidecars. */
function getDirectoryIndex(files: FileSet, directory: string): Promise<DirectoryIndex> {
  const indexes = directoryIndexes.get(files) ?? new Map<string, Promise<DirectoryIndex>>();
  const index =
    indexes.get(directory) ??
    files.list(directory).then((names) => ({
      byName: Map.groupBy(names, foldName),
      byStem: Map.groupBy(names, (name) => stripExtension(foldName(name))),
      byPattern: new Map(),
    }));
  directoryIndexes.set(files, indexes.set(directory, index));
  return index;
}

/** The actual spelling of `path`, if it exists in any letter case. */
async function locateFile(files: FileSet, path: string): Promise<string | undefined> {
  if (await files.getKind(path)) return path;
  if (getDirectory(path) === path) return undefined;
  const directory = await locateFile(files, getDirectory(path));
  if (directory === undefined) return undefined;
  const { byName } = await getDirectoryIndex(files, directory);
  const name = byName.get(foldName(getBaseName(path)))?.[0];
  return name === undefined ? undefined : joinPath(directory, name);
}

/** The first of `paths` that is a file. */
export async function findFile(files: FileSet, ...paths: string[]): Promise<string | undefined> {
  for (const path of paths) {
    const found = await locateFile(files, path);
    if (found !== undefined && (await files.getKind(found)) === 'file') return found;
  }
  return undefined;
}

async function selectFiles(files: FileSet, directory: string, names: readonly string[]) {
  const paths = names.toSorted().map((name) => joinPath(directory, name));
  const kinds = await Promise.all(paths.map((path) => files.getKind(path)));
  return paths.filter((_, index) => kinds[index] === 'file');
}

/**
 * The paths of the files in `directory` whose folded names pass `filter`. A function costs one
 * scan of the directory per call, and a pattern one scan in all.
 */
export async function listFiles(
  files: FileSet,
  directory: string,
  filter: RegExp | ((foldedName: string) => boolean),
): Promise<readonly string[]> {
  const found = await locateFile(files, directory);
  if (found === undefined) return [];
  const { byName, byPattern } = await getDirectoryIndex(files, found);
  const scanDirectory = (accepts: (foldedName: string) => boolean) =>
    selectFiles(
      files,
      found,
      [...byName].flatMap(([folded, names]) => (accepts(folded) ? names : [])),
    );
  if (typeof filter === 'function') return scanDirectory(filter);
  const paths = byPattern.get(String(filter)) ?? scanDirectory((name) => filter.test(name));
  byPattern.set(String(filter), paths);
  return paths;
}

/** The files named `stemPath`, with or without one more extension, in any letter case. */
export async function findFilesByStem(files: FileSet, stemPath: string): Promise<string[]> {
  const directory = await locateFile(files, getDirectory(stemPath));
  if (directory === undefined) return [];
  const { byName, byStem } = await getDirectoryIndex(files, directory);
  const stem = foldName(getBaseName(stemPath));
  const names = new Set([...(byName.get(stem) ?? []), ...(byStem.get(stem) ?? [])]);
  return selectFiles(files, directory, [...names]);
}

function listAncestors(directory: string): string[] {
  const parent = getDirectory(directory);
  return parent === directory ? [directory] : [directory, ...listAncestors(parent)];
}

const givenIndexes = new WeakMap<FileSet, Map<string, string[]>>();

function findGivenByName(files: FileSet, foldedName: string): readonly string[] {
  const index =
    givenIndexes.get(files) ?? Map.groupBy(files.given, (path) => foldName(getBaseName(path)));
  givenIndexes.set(files, index);
  return index.get(foldedName) ?? [];
}

/**
 * Finds the file that the header at `headerPath` names. The name may be an absolute path from
 * another computer, and dropped files may have lost their directories. Burst names recur from date to
 * date, so a file in a directory that the reference does not name is never taken.
 */
export async function resolveReference(
  files: FileSet,
  headerPath: string,
  reference: string,
): Promise<string | undefined> {
  const path = reference.replaceAll('\\', '/').replace(/^\/vsizip\/(?:\{(.*)\})?/, '$1');
  const isAbsolute = /^([a-z]:)?\//i.test(path);
  const directory = getDirectory(headerPath);
  const parts = joinPath('', path).split('/');
  const suffixes = parts.map((_, first) => parts.slice(first).join('/'));

  const literalPath = isAbsolute ? path.replace(/^\/+/, '/') : joinPath(directory, path);
  const searchPaths: string[] = [];
  for (const suffix of suffixes) {
    if (isAbsolute) {
      const baseDirectories = suffix.includes('/') ? listAncestors(directory) : [directory];
      searchPaths.push(...baseDirectories.map((baseDirectory) => joinPath(baseDirectory, suffix)));
    }
    searchPaths.push(suffix);
  }
  const found = await findFile(
    files,
    literalPath,
    ...searchPaths.filter((guess) => guess !== headerPath),
  );
  if (found !== undefined || !suffixes[0].includes('/')) return found;

  const pathSuffix = foldName(`/${suffixes[0]}`);
  const matches = findGivenByName(files, getBaseName(pathSuffix)).filter((given) =>
    foldName(given).endsWith(pathSuffix),
  );
  return matches.length === 1 ? matches[0] : undefined;
}

/** Shows each zip as a directory, so `a.zip/a.SAFE/manifest.safe` is a path like any other. */
export function mountArchives(files: FileSet): FileSet {
  const archives = new Map<string, Promise<Archive>>();

  async function resolveInArchive(path: string): Promise<[Archive, string] | undefined> {
    for (const { index } of path.matchAll(/\.zip(?=\/|$)/gi)) {
      const zipPath = path.slice(0, index + '.zip'.length);
      if ((await files.getKind(zipPath)) !== 'file') continue;
      const archive =
        archives.get(zipPath) ??
        import('./zip').then(({ openArchive }) => openArchive(files, zipPath));
      archives.set(zipPath, archive);
      return [await archive, path.slice(zipPath.length + 1)];
    }
    return undefined;
  }

  return {
    ...files,
    async getKind(path) {
      const [fileSet, inner] = (await resolveInArchive(path)) ?? [files, path];
      return fileSet.getKind(inner);
    },
    async list(directory) {
      const [fileSet, inner] = (await resolveInArchive(directory)) ?? [files, directory];
      return fileSet.list(inner);
    },
    async open(path) {
      const [fileSet, inner] = (await resolveInArchive(path)) ?? [files, path];
      return inner === '' ? files.open(path) : fileSet.open(inner);
    },
  };
}

export type Archive = Pick<FileSet, 'getKind' | 'list' | 'open'>;
