// Remembers which files a pair was opened from, and reopens them in a later session.
import { InputError } from '../../core/errors';
import type { RasterPlan } from '../../io/datasets/descriptor';
import type { PathedFile } from '../../io/sources/blob-files';
import { addTerrainFiles } from '../features/terrain/terrain';
import { getBaseName } from '../../io/sources/paths';
import type { ImageSource } from '../workers/image-source';
import type { AppStore } from '../store/app-store';
import { mapSlots } from '../../model/acquisition';
import { defineQuery } from '../store/query';
import { enqueueOpening, openImages } from '../features/images/images';
import {
  selectAcquisition,
  selectHasPair,
  selectOpenImage,
  selectPairId,
  selectPriorSource,
  selectStack,
  selectTerrainSource,
} from '../store/project';
import { IMAGE_ROLES, type ImageRole } from '../../model/raster';

// Chrome's parts of the File System Access API, which TypeScript does not know.
declare global {
  interface FileSystemHandle {
    queryPermission(): Promise<PermissionState>;
    requestPermission(): Promise<PermissionState>;
  }
  interface DataTransferItem {
    getAsFileSystemHandle?(): Promise<FileSystemHandle | null>;
  }
}

interface FileIdentity {
  readonly path: string;
  readonly size: number;
  readonly lastModified: number;
}

const SOURCES_VERSION = 1;

interface StoredSource {
  readonly plan: RasterPlan;
  readonly files: readonly FileIdentity[];
}

/** How a pair was opened. Stored in this browser only. */
export interface Sources {
  readonly images: Readonly<Record<ImageRole, StoredSource>>;
  /** The images of the pair's stack, by acquisition id. */
  readonly stack?: readonly (readonly [string, StoredSource])[];
  /** The files of the pair's DEM and prior. */
  readonly terrain?: readonly FileIdentity[];
  /** Dropped files or directories that hold all of them, or none. */
  readonly handles: readonly FileSystemHandle[];
}

/** Newest first. */
let droppedHandles: FileSystemHandle[] = [];
const MAX_HANDLES = 2000;

/** Chrome gives handles, which outlive a reload, for what is dropped but not for what is picked. */
export function collectHandles(): void {
  const collect = ({ dataTransfer }: DragEvent) => {
    for (const item of dataTransfer?.items ?? []) {
      item.getAsFileSystemHandle?.().then(
        (handle) => handle && (droppedHandles = [handle, ...droppedHandles].slice(0, MAX_HANDLES)),
        // Without a handle the file is asked for by name.
        () => {},
      );
    }
  };
  addEventListener('drop', collect, { capture: true });
}

const isSameFile = (file: File, identity: FileIdentity) =>
  file.name === getBaseName(identity.path) &&
  file.size === identity.size &&
  file.lastModified === identity.lastModified;

async function findFileUnder(root: FileSystemHandle, path: string): Promise<File | undefined> {
  const [top, ...below] = path.split('/');
  if (top !== root.name) return undefined;
  let handle = root;
  for (const [depth, name] of below.entries()) {
    if (!(handle instanceof FileSystemDirectoryHandle)) return undefined;
    handle = await (depth < below.length - 1
      ? handle.getDirectoryHandle(name)
      : handle.getFileHandle(name));
  }
  return handle instanceof FileSystemFileHandle ? handle.getFile() : undefined;
}

/** The handle under which a file lies unchanged, and that file. */
async function findHandle(handles: readonly FileSystemHandle[], identity: FileIdentity) {
  for (const handle of handles) {
    const file = await findFileUnder(handle, identity.path).catch(() => undefined);
    if (file && isSameFile(file, identity)) return { handle, file };
  }
  return undefined;
}

function identifyFile({ path, file }: PathedFile): FileIdentity {
  return { path, size: file.size, lastModified: file instanceof File ? file.lastModified : 0 };
}

async function describeSources(
  open: Record<ImageRole, ImageSource>,
  stackSources: ReadonlyMap<string, ImageSource> = new Map(),
  terrainFiles: readonly PathedFile[] = [],
): Promise<Sources> {
  const describe = ({ plan, files }: ImageSource) => ({ plan, files: files.map(identifyFile) });
  const images = { reference: describe(open.reference), secondary: describe(open.secondary) };
  const files = [...images.reference.files, ...images.secondary.files];
  const found = await Promise.all(files.map((identity) => findHandle(droppedHandles, identity)));
  const handles = found.every((match) => match !== undefined)
    ? found.map(({ handle }) => handle)
    : [];
  // A DEM or another date without a handle must not keep the images from reopening.
  const terrain = terrainFiles.map(identifyFile);
  const stack = [...stackSources].map(([id, source]) => [id, describe(source)] as const);
  const others = [...terrain, ...stack.flatMap(([, source]) => source.files)];
  for (const identity of handles.length > 0 ? others : []) {
    const match = await findHandle(droppedHandles, identity);
    if (match) handles.push(match.handle);
  }
  return { images, stack, terrain, handles: [...new Set(handles)] };
}

async function reopenImages(
  app: AppStore,
  { images, stack = [], terrain = [] }: Sources,
  find: (identity: FileIdentity) => Promise<File>,
): Promise<void> {
  const createSource = async ({ plan, files }: StoredSource) => ({
    plan,
    files: await Promise.all(
      files.map(async (identity) => ({ path: identity.path, file: await find(identity) })),
    ),
  });
  const sources = {
    reference: await createSource(images.reference),
    secondary: await createSource(images.secondary),
  };
  for (const identity of terrain) {
    // The tab Setup asks for a DEM or a prior that is not found.
    const file = await find(identity).catch(() => undefined);
    if (file) addTerrainFiles(app, [{ path: identity.path, file }]);
  }
  const stackSources = new Map(app.tasks.getState().stackSources);
  for (const [id, stored] of stack) {
    // The tab Stack asks for the dates that are not found.
    const source = await createSource(stored).catch(() => undefined);
    if (source?.files.every(({ file }) => file)) stackSources.set(id, source);
  }
  app.tasks.setState({ stackSources });
  await enqueueOpening(app, () => openImages(app, sources));
}

async function hasReadPermission({ handles }: Sources): Promise<boolean> {
  const states = await Promise.all(handles.map((handle) => handle.queryPermission()));
  return states.length > 0 && states.every((state) => state === 'granted');
}

/** Chrome may ask the user for permission, which it does only on a click. */
export async function reopenByHandles(app: AppStore, sources: Sources): Promise<void> {
  for (const handle of sources.handles) {
    if (
      (await handle.queryPermission()) === 'granted' ||
      (await handle.requestPermission()) === 'granted'
    )
      continue;
    throw new InputError(
      `Chrome was not allowed to read ${handle.name}. Allow it, or choose the files.`,
    );
  }
  droppedHandles = [...sources.handles, ...droppedHandles];
  await reopenImages(app, sources, async (identity) => {
    const match = await findHandle(sources.handles, identity);
    if (!match)
      throw new InputError(`${identity.path} has moved or changed. Choose the files again.`);
    return match.file;
  });
}

/** Opens the pair as before if `given` has all its files. Returns whether it did. */
export async function reopenFromFiles(
  app: AppStore,
  sources: Sources,
  given: readonly File[],
): Promise<boolean> {
  const findMatches = (identity: FileIdentity) =>
    given.filter((file) => isSameFile(file, identity));
  const { reference, secondary } = sources.images;
  if (
    ![...reference.files, ...secondary.files].every(
      (identity) => findMatches(identity).length === 1,
    )
  )
    return false;
  await reopenImages(app, sources, async (identity) => findMatches(identity)[0]);
  return true;
}

export const storeSourcesQuery = defineQuery({
  selectInput(app) {
    const { reference, secondary } = mapSlots((slot) => selectOpenImage(app, slot)?.source);
    const hasSample = IMAGE_ROLES.some((slot) => selectAcquisition(app, slot)?.sample);
    return reference && secondary && !hasSample
      ? {
          pairId: selectPairId(app),
          reference,
          secondary,
          terrain: selectTerrainSource(app),
          prior: selectPriorSource(app),
          stack: selectStack(app) && app.tasks.getState().stackSources,
        }
      : undefined;
  },
  async run(app, { pairId, terrain, prior, stack, ...images }) {
    const terrainFiles = [terrain, prior].flatMap((source) => source?.files ?? []);
    await app.storage.writeSources(pairId, {
      version: SOURCES_VERSION,
      sources: await describeSources(images, stack, terrainFiles),
    });
  },
});

/** The sources of a selected pair that is not open. They are reopened at once if that needs no prompt. */
export const storedSourcesQuery = defineQuery({
  selectInput: (app) =>
    selectPairId(app) && !selectHasPair(app) ? { pairId: selectPairId(app) } : undefined,
  async run(app, { pairId }, signal) {
    const stored = (await app.storage.readSources(pairId)) as
      | { version: number; sources: Sources }
      | undefined;
    if (stored?.version !== SOURCES_VERSION) return undefined;
    if ((await hasReadPermission(stored.sources)) && !signal.aborted) {
      app.attempt('Could not reopen the files', () => reopenByHandles(app, stored.sources));
    }
    return stored.sources;
  },
});
