import type { FileSet } from './file-set';

/** Paths use "/" on every system. The root of a set of dropped files is the directory "". */

export function getBaseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function getDirectory(path: string): string {
  const slash = path.lastIndexOf('/');
  return slash === 0 ? '/' : path.slice(0, Math.max(slash, 0));
}

/** In lower case, with its dot; empty if there is none. */
export function getExtension(path: string): string {
  return /\.[^./]*$/.exec(path)?.[0].toLowerCase() ?? '';
}

export function stripExtension(path: string): string {
  return path.replace(/\.[^./]*$/, '');
}

export function joinPath(directory: string, relative: string): string {
  const parts: string[] = [];
  for (const part of `${directory}/${relative}`.split('/')) {
    if (part === '..') parts.pop();
    else if (part !== '' && part !== '.') parts.push(part);
  }
  return (directory.startsWith('/') ? '/' : '') + parts.join('/');
}

/** Names match whatever their letter case and however their accents are composed. */
export function foldName(name: string): string {
  return name.normalize('NFC').toLowerCase();
}

/** The directories that a flat list of file paths implies. */
export function buildPathTree(paths: Iterable<string>): Pick<FileSet, 'getKind' | 'list'> {
  const filePaths = new Set(paths);
  const directories = new Map<string, Set<string>>([['', new Set()]]);
  for (let path of filePaths) {
    for (; path !== ''; path = getDirectory(path)) {
      const names = directories.get(getDirectory(path)) ?? new Set();
      directories.set(getDirectory(path), names.add(getBaseName(path)));
    }
  }
  return {
    getKind: async (path) =>
      filePaths.has(path) ? 'file' : directories.has(path) ? 'directory' : undefined,
    list: async (directory) => [...(directories.get(directory) ?? [])].sort(),
  };
}
