// Mirrors the project in IndexedDB, one record per acquisition, pair and run, so that tabs with
// different pairs do not overwrite each other. Pairs are loaded on demand. Records of version 1 use
// the same keys and are migrated when they are read.
import { shallow } from 'zustand/shallow';
import { yieldToEventLoop } from '../../core/async';
import { getErrorMessage } from '../../core/errors';
import {
  decodeProject,
  encodeAcquisition,
  encodePair,
  mergeDocuments,
  readDocument,
  writeDocument,
  type DocumentFormat,
  type ProjectDocument,
} from '../../io/storage/stored-project';
import { decodeRun, encodeRun, encodeRunHeader } from '../../io/storage/stored-run';
import { runRecordV1Schema, workRecordV1Schema } from '../../io/storage/version-1';
import { DETACHED_ID_PREFIX } from '../../model/acquisition';
import {
  addMissing,
  addMissingOverrides,
  DRAFT_PAIR_ID,
  extractSelectedPair,
  getPairId,
  hasStackPair,
  type Project,
  type Selection,
  type Stack,
} from '../../model/project';
import type { AppStore } from '../store/app-store';

type RecordKind = 'acquisition' | 'work' | 'sources' | 'run' | 'results' | 'stack';
/** `ownerId` is a pair's id, or the id of the acquisition or stack. */
type RecordKey = [kind: RecordKind, ownerId: string, runId?: string];
type Entry = [IDBValidKey, unknown];

export interface KeyValueStore {
  get(key: IDBValidKey): Promise<unknown>;
  listKeys(): Promise<IDBValidKey[]>;
  /** In one transaction. */
  setMany(entries: Entry[]): Promise<void>;
  deleteMany(keys: IDBValidKey[]): Promise<void>;
}

interface PendingRecord {
  readonly key: RecordKey;
  /** The record is written again when a member changes. */
  readonly dependencies: readonly unknown[];
  encode(isNew: boolean): Entry[] | Promise<Entry[]>;
}

const SOURCE_NAME = 'This browser’s stored work';
const LAST_PAIR_KEY = 'last pair';
const NOUN = 'a record of Driftscope';
const WORK_FORMAT = { format: 'driftscope-work', noun: NOUN, version1Schema: workRecordV1Schema };
const RUN_FORMAT = { format: 'driftscope-run', noun: NOUN, version1Schema: runRecordV1Schema };

const toKey = (...key: RecordKey) => key as IDBValidKey;
const serializeKey = (key: RecordKey) => JSON.stringify(key);

/** Pair and run records repeat their acquisitions, so that each can be read without the others. */
function listRecords(project: Project): PendingRecord[] {
  const { params, selection, acquisitions } = project;
  const encodeAcquisitions = (ids: Selection | readonly string[]) =>
    Object.values(ids)
      .flatMap((id) => acquisitions.get(id) ?? [])
      .map(encodeAcquisition);
  const createEntry = (
    key: RecordKey,
    format: DocumentFormat,
    document: Partial<ProjectDocument>,
  ): Entry => [toKey(...key), writeDocument(format.format, document)];
  return [
    ...acquisitions.values().map((acquisition): PendingRecord => {
      const key: RecordKey = ['acquisition', acquisition.id];
      const encode = () => [
        createEntry(key, WORK_FORMAT, { acquisitions: [encodeAcquisition(acquisition)] }),
      ];
      return { key, dependencies: [acquisition], encode };
    }),
    ...project.pairs.entries().map(([pairId, pair]): PendingRecord => {
      const key: RecordKey = ['work', pairId];
      const isSelected = pairId === getPairId(selection);
      const encode = (): Entry[] => [
        createEntry(key, WORK_FORMAT, {
          params,
          pairs: [encodePair(pair)],
          acquisitions: encodeAcquisitions(pair.acquisitionIds),
        }),
        ...(isSelected && pairId !== DRAFT_PAIR_ID
          ? [[LAST_PAIR_KEY, pairId] satisfies Entry]
          : []),
      ];
      return { key, dependencies: isSelected ? [pair, params] : [pair], encode };
    }),
    ...project.stacks.values().map((stack): PendingRecord => {
      const key: RecordKey = ['stack', stack.id];
      const encode = () => [
        createEntry(key, WORK_FORMAT, {
          stacks: [stack],
          acquisitions: encodeAcquisitions(stack.acquisitionIds),
        }),
      ];
      return { key, dependencies: [stack], encode };
    }),
    ...project.runs
      .filter(({ status }) => status === 'done')
      .map((run): PendingRecord => {
        const pairId = getPairId(run.acquisitionIds);
        const key: RecordKey = ['run', pairId, run.id];
        const encode = async (isNew: boolean): Promise<Entry[]> => [
          createEntry(key, RUN_FORMAT, {
            runs: [encodeRunHeader(run)],
            acquisitions: encodeAcquisitions(run.acquisitionIds),
          }),
          ...(isNew
            ? [[toKey('results', pairId, run.id), (await encodeRun(run)).arrays] satisfies Entry]
            : []),
        ];
        return { key, dependencies: [run], encode };
      }),
  ];
}

export class BrowserStorage {
  /** The `dependencies` of each record that this tab has read or written, by serialized key. */
  readonly #stored = new Map<string, readonly unknown[]>();
  /** The same for failed writes, which are repeated only after a change or by `retryWrites`. */
  readonly #failed = new Map<string, readonly unknown[]>();
  readonly #loadedPairIds = new Set<string>();
  #queue: Promise<unknown> = Promise.resolve();
  #isFlushQueued = false;

  constructor(
    private readonly database: KeyValueStore,
    private readonly app: Pick<AppStore, 'project' | 'tasks' | 'notify' | 'reportError'>,
  ) {
    app.project.subscribe(
      (state, previous) => state.project !== previous.project && this.#scheduleFlush(),
    );
  }

  /** Adds the stored acquisitions that the project lacks. */
  loadAcquisitions(): Promise<void> {
    return this.#enqueueLoad(async () => {
      const { acquisitions } = this.#project;
      const keys = (await this.#listKeys()).filter(
        ([kind, id]) => kind === 'acquisition' && !acquisitions.has(id),
      );
      const documents = await Promise.all(keys.map((key) => this.#readRecord(key)));
      const loaded = decodeProject(
        mergeDocuments(documents.filter((each) => each !== undefined)),
        [],
      );
      for (const [id, acquisition] of loaded.acquisitions)
        this.#stored.set(serializeKey(['acquisition', id]), [acquisition]);
      this.#addToProject(loaded);
    });
  }

  /** Adds a stored pair and its runs to the project, once, with any stack that it belongs to. */
  loadPair(pairId: string): Promise<void> {
    return pairId === DRAFT_PAIR_ID
      ? Promise.resolve()
      : this.#enqueueLoad(async () => {
          await this.#loadPair(pairId);
          await this.#loadStacks((stack) => hasStackPair(stack, pairId));
        });
  }

  /** Loads every stored pair and stack that has one of `acquisitionIds`. */
  loadRelatedPairs(acquisitionIds: readonly string[]): Promise<void> {
    return this.#enqueueLoad(async () => {
      for (const [kind, pairId] of await this.#listKeys()) {
        if (kind === 'work' && acquisitionIds.some((id) => pairId.includes(id)))
          await this.#loadPair(pairId);
      }
      await this.#loadStacks((stack) =>
        stack.acquisitionIds.some((id) => acquisitionIds.includes(id)),
      );
    });
  }

  /** Loads the results that were imported without their images and, if `includesDraft`, the draft pair. */
  loadDetachedPairs(includesDraft: boolean): Promise<void> {
    return this.#enqueueLoad(async () => {
      await this.#loadPair(DRAFT_PAIR_ID, includesDraft);
      for (const [kind, pairId] of await this.#listKeys()) {
        if (kind === 'run' && pairId.includes(DETACHED_ID_PREFIX)) await this.#loadPair(pairId);
      }
    });
  }

  /** The record of the pair that was last selected in any tab, without its runs. */
  async readLastPair(): Promise<ProjectDocument | undefined> {
    const pairId = await this.database.get(LAST_PAIR_KEY);
    return typeof pairId === 'string' ? this.#readRecord(['work', pairId]) : undefined;
  }

  /** The ids of the stored pairs, the last selected first. Empty if storage cannot be read. */
  async listPairIds(): Promise<string[]> {
    const keys = await this.#listKeys().catch(() => []);
    const ids = keys.flatMap(([kind, id]) => (kind === 'work' ? id : []));
    const lastId = ids.length > 1 && (await this.database.get(LAST_PAIR_KEY));
    return ids.sort((a, b) => Number(b === lastId) - Number(a === lastId));
  }

  readSources(pairId: string): Promise<unknown> {
    return this.database.get(toKey('sources', pairId));
  }

  writeSources(pairId: string, value: unknown): Promise<void> {
    return this.#enqueue(() => this.database.setMany([[toKey('sources', pairId), value]]));
  }

  /** Deletes every pair but the selected one and its stack, from storage and from the project. */
  forgetOtherPairs(): Promise<void> {
    return this.#enqueue(async () => {
      const project = extractSelectedPair(this.#project);
      const pairId = getPairId(project.selection);
      const undoStack = this.app.project
        .getState()
        .undoStack.filter((entry) => entry.pairId === pairId);
      this.app.project.setState({ project, undoStack, redoStack: [] });
      this.app.tasks.setState({ lastSession: undefined, unopenedPairId: undefined });
      const keys = (await this.#listKeys()).filter(
        ([, id]) =>
          id !== pairId &&
          ![project.acquisitions, project.stacks].some((kept) => kept.has(id)) &&
          !project.stacks.values().some((stack) => hasStackPair(stack, id)),
      );
      await this.database.deleteMany(keys.map((key) => toKey(...key)));
      this.retryWrites();
    });
  }

  retryWrites(): void {
    this.#failed.clear();
    this.#scheduleFlush();
  }

  get #project(): Project {
    return this.app.project.getState().project;
  }

  #addToProject(loaded: Project): void {
    if (loaded.acquisitions.size + loaded.pairs.size === 0) return;
    this.app.project.setState({ project: addMissing(this.#project, loaded) });
  }

  /** Loads and writes are serialized, so that a write never replaces a record that is being loaded. */
  #enqueue(operation: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(operation);
    this.#queue = done.catch(() => {});
    return done;
  }

  #enqueueLoad(load: () => Promise<void>): Promise<void> {
    return this.#enqueue(load).catch((error: unknown) =>
      this.app.reportError('Earlier work could not be restored', error),
    );
  }

  async #listKeys(): Promise<RecordKey[]> {
    return (await this.database.listKeys()).filter((key) => Array.isArray(key)) as RecordKey[];
  }

  /** A damaged record is reported and skipped. */
  async #readRecord(key: RecordKey): Promise<ProjectDocument | undefined> {
    const text = await this.database.get(toKey(...key));
    try {
      return typeof text === 'string'
        ? readDocument(SOURCE_NAME, text, key[0] === 'run' ? RUN_FORMAT : WORK_FORMAT)
        : undefined;
    } catch (error) {
      this.app.reportError('Earlier work could not be restored', error);
      return undefined;
    }
  }

  async #loadStacks(isRelated: (stack: Stack) => boolean): Promise<void> {
    const keys = await this.#listKeys();
    for (const key of keys) {
      if (key[0] !== 'stack' || this.#stored.has(serializeKey(key))) continue;
      const document = await this.#readRecord(key);
      const [stack] = document?.stacks ?? [];
      if (!document || !stack || !isRelated(stack)) continue;
      for (const [kind, id] of keys)
        if ((kind === 'work' || kind === 'run') && hasStackPair(stack, id))
          await this.#loadPair(id);
      this.#stored.set(serializeKey(key), [stack]);
      this.#addToProject(decodeProject(document, []));
    }
  }

  async #loadPair(pairId: string, includesDraft = false): Promise<void> {
    if (this.#loadedPairIds.has(pairId)) return;
    this.#loadedPairIds.add(pairId);
    const documents = [];
    const runs = [];
    for (const key of await this.#listKeys()) {
      const document = key[0] === 'run' && key[1] === pairId && (await this.#readRecord(key));
      if (!document) continue;
      try {
        const arrays = ((await this.database.get(toKey('results', pairId, key[2]))) ??
          new Blob()) as Blob;
        const run = await decodeRun({ header: document.runs[0], arrays }, SOURCE_NAME);
        this.#stored.set(serializeKey(key), [run]);
        runs.push(run);
        documents.push(document);
      } catch (error) {
        this.app.reportError('A stored run could not be read', error);
      }
    }
    const work = await this.#readRecord(['work', pairId]);
    const document = mergeDocuments(work ? [...documents, work] : documents);
    const pairs = document.pairs.filter((pair) => includesDraft || getPairId(pair.acquisitionIds));
    const loaded = decodeProject({ ...document, pairs }, runs);
    if (work && loaded.pairs.has(pairId))
      this.#stored.set(serializeKey(['work', pairId]), [loaded.pairs.get(pairId)]);
    this.#addToProject(loaded);
    if (work?.isVersion1) {
      this.app.project.setState({ project: addMissingOverrides(this.#project, work.acquisitions) });
    }
  }

  #scheduleFlush(): void {
    if (this.#isFlushQueued) return;
    this.#isFlushQueued = true;
    this.app.tasks.setState({ storageStatus: 'saving' });
    void this.#enqueue(async () => {
      this.#isFlushQueued = false;
      await this.#flush();
      if (!this.#isFlushQueued)
        this.app.tasks.setState({ storageStatus: this.#failed.size > 0 ? 'failed' : 'saved' });
    });
  }

  /** Writes the records that differ from the project, then deletes those that it no longer has. */
  async #flush(): Promise<void> {
    const { runs } = this.#project;
    const records = new Map(
      listRecords(this.#project).map((record) => [serializeKey(record.key), record]),
    );
    for (const id of this.#failed.keys()) if (!records.has(id)) this.#failed.delete(id);
    for (const [id, record] of records) {
      const { dependencies } = record;
      if (
        shallow(dependencies, this.#stored.get(id)) ||
        shallow(dependencies, this.#failed.get(id))
      )
        continue;
      // A record with gross offsets is too large to encode in the task that changed it.
      await yieldToEventLoop();
      try {
        await this.database.setMany(await record.encode(!this.#stored.has(id)));
        this.#stored.set(id, dependencies);
        this.#failed.delete(id);
      } catch (error) {
        if (this.#failed.size === 0) this.#reportWriteFailure(error);
        this.#failed.set(id, dependencies);
      }
    }
    for (const id of this.#stored.keys()) {
      if (records.has(id)) continue;
      const [kind, ownerId, runId] = JSON.parse(id) as RecordKey;
      // A record that moved to another key stays until every write has succeeded.
      const isDeletedRun = kind === 'run' && !runs.some((run) => run.id === runId);
      if (this.#failed.size > 0 && !isDeletedRun) continue;
      this.#stored.delete(id);
      const keys = runId
        ? [toKey(kind, ownerId, runId), toKey('results', ownerId, runId)]
        : [toKey(kind, ownerId)];
      await this.database
        .deleteMany(keys)
        .catch((error: unknown) => this.#reportWriteFailure(error));
      if (this.#failed.size > 0) return this.retryWrites();
    }
  }

  #reportWriteFailure(error: unknown): void {
    const isFull = error instanceof DOMException && error.name === 'QuotaExceededError';
    this.app.notify({
      level: 'warning',
      title: isFull ? 'The browser’s storage is full' : 'The browser refuses to store your work',
      message:
        `${isFull ? '' : `${getErrorMessage(error)} `}Everything is still here, but your latest work would not survive a reload. ` +
        'In the Project menu, save a project file, or forget other pairs to make room.',
      action: { label: 'Try again', run: () => this.retryWrites() },
    });
  }
}
