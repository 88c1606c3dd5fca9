import {
  BlobReader,
  BlobWriter,
  ZipReader,
  ZipWriter,
} from '@zip.js/zip.js/lib/zip-core-custom.js';
import { InputError, getErrorMessage } from '../../core/errors';
import { formatBytes } from '../../core/format';
import { readDocument, writeDocument, type ProjectDocument } from './stored-project';
import { projectFileV1Schema } from './version-1';

export const PROJECT_LIMITS = { bytes: 2e9, indexBytes: 100e6, runs: 5000 } as const;

const INDEX = 'project.json';
const ZIP_OPTIONS = { useWebWorkers: false } as const;

const FORMAT = {
  format: 'driftscope-project',
  noun: 'a Driftscope project',
  version1Schema: projectFileV1Schema,
};

export interface ProjectFile {
  readonly document: ProjectDocument;
  /** One blob for each of `document.runs`. */
  readonly arrays: readonly Blob[];
}

const getArraysEntryName = (index: number) => `runs/${index + 1}.bin`;

/** An uncompressed zip of `project.json` and one binary file a run. Throws past the limits. */
export async function writeProject({ document, arrays }: ProjectFile): Promise<Blob> {
  const { runs } = document;
  const index = new Blob([writeDocument(FORMAT.format, document)]);
  const limit = (bytes: number) => {
    if (
      bytes <= PROJECT_LIMITS.bytes &&
      index.size <= PROJECT_LIMITS.indexBytes &&
      runs.length <= PROJECT_LIMITS.runs
    )
      return;
    throw new InputError(
      `The project has ${runs.length} runs in ${formatBytes(bytes)}; the limits are ${PROJECT_LIMITS.runs} runs, ` +
        `${formatBytes(PROJECT_LIMITS.bytes)} in all and ${formatBytes(PROJECT_LIMITS.indexBytes)} of settings. Export and delete some runs.`,
    );
  };
  limit(arrays.reduce((sum, blob) => sum + blob.size, index.size));
  const zip = new ZipWriter(new BlobWriter(), { ...ZIP_OPTIONS, level: 0 });
  await zip.add(INDEX, new BlobReader(index));
  for (const [runIndex, blob] of arrays.entries())
    await zip.add(getArraysEntryName(runIndex), new BlobReader(blob));
  const file = await zip.close();
  limit(file.size);
  return file;
}

/** Refuses what is too large, damaged, newer or no project, and says which. */
export async function readProject(name: string, file: Blob): Promise<ProjectFile> {
  const createError = (reason: string) => new InputError(`${name} ${reason}`);
  const createSizeError = (bytes: number, limit: number) =>
    createError(
      `holds ${formatBytes(bytes)}, over the limit of ${formatBytes(limit)}. Save it with fewer runs or regions.`,
    );
  const throwDamageError = (error: unknown): never => {
    if (error instanceof InputError) throw error;
    throw createError(
      `is damaged or is not a Driftscope project (${getErrorMessage(error)}). Use another copy.`,
    );
  };
  if (file.size > PROJECT_LIMITS.bytes) throw createSizeError(file.size, PROJECT_LIMITS.bytes);

  const entries = await listEntries(file).catch(throwDamageError);
  const unpackedBytes = entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0);
  if (unpackedBytes > PROJECT_LIMITS.bytes)
    throw createSizeError(unpackedBytes, PROJECT_LIMITS.bytes);
  async function readEntry(path: string, limit: number = PROJECT_LIMITS.bytes): Promise<Blob> {
    const entry = entries.find(({ filename }) => filename === path);
    if (!entry || entry.directory) throw new Error(`it has no ${path}`);
    if (entry.uncompressedSize > limit) throw createSizeError(entry.uncompressedSize, limit);
    return entry.getData(new BlobWriter(), { checkSignature: true });
  }

  const index = await readEntry(INDEX, PROJECT_LIMITS.indexBytes).catch(throwDamageError);
  const document = readDocument(name, await index.text(), FORMAT);
  const ids = new Set(document.acquisitions.map(({ id }) => id));
  const unknownId = [...document.runs, ...document.pairs, { acquisitionIds: document.selection }]
    .flatMap(({ acquisitionIds = {} }) => Object.values<string | undefined>(acquisitionIds))
    .concat((document.stacks ?? []).flatMap(({ acquisitionIds }) => acquisitionIds))
    .find((id) => id !== undefined && !ids.has(id));
  if (unknownId !== undefined) throwDamageError(new Error(`it has no acquisition "${unknownId}"`));
  const arrays = [];
  for (const runIndex of document.runs.keys()) {
    arrays.push(await readEntry(getArraysEntryName(runIndex)).catch(throwDamageError));
  }
  return { document, arrays };
}

async function listEntries(file: Blob) {
  const entries = [];
  for await (const entry of new ZipReader(
    new BlobReader(file),
    ZIP_OPTIONS,
  ).getEntriesGenerator()) {
    // The index, the runs and, if it was zipped again, their directory.
    if (entries.push(entry) > PROJECT_LIMITS.runs + 2) throw new Error('it has too many members');
  }
  return entries;
}
