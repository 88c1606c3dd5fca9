import { InputError } from '../../../core/errors';
import { formatCount } from '../../../core/format';
import { READER_LIMITS } from '../../../io/limits';
import type { GivenFile } from './choose-files';

/** The browser lists a directory about a hundred entries at a time. */
async function* listChildren(directory: FileSystemDirectoryEntry): AsyncGenerator<FileSystemEntry> {
  const reader = directory.createReader();
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>(reader.readEntries.bind(reader));
    if (entries.length === 0) return;
    yield* entries;
  }
}

/** Every file of a drop, with its path. Call it synchronously: `items` expire after the event. */
export async function collectDroppedFiles({ items }: DataTransfer): Promise<GivenFile[]> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  for (const entry of entries) {
    if (entry.isFile) continue;
    for await (const child of listChildren(entry as FileSystemDirectoryEntry)) {
      if (entries.push(child) <= READER_LIMITS.files) continue;
      const limit = formatCount(READER_LIMITS.files);
      throw new InputError(`The directory holds over ${limit} files. Drop a smaller one.`);
    }
  }
  const files = entries.filter((entry): entry is FileSystemFileEntry => entry.isFile);
  if (files.length === 0) {
    throw new InputError(
      'The directory is empty, or holds only symbolic links, which Chrome leaves out. Drop the links themselves, or the directory that they point to.',
    );
  }
  return Promise.all(
    files.map(async (entry) => ({
      path: entry.fullPath.slice(1),
      file: await new Promise<File>(entry.file.bind(entry)),
    })),
  );
}
