// The state of the web app. Actions and selectors are functions of an `AppStore`, so tests run them
// with fake workers and storage. Nothing repairs state: what follows from it is a selector (here,
// `createSelector`) or, if it is asynchronous, a query (`query.ts`).
import type { StoreApi } from 'zustand';
import type { Engine } from '../../engine/engine';
import type { PathedFile } from '../../io/sources/blob-files';
import type { Params } from '../../model/parameter-table';
import type { Network, PairSettings, Project } from '../../model/project';
import type { ActiveRun } from '../features/runs/active-run';
import type { OpeningState } from '../features/images/images';
import type { TuningState } from '../features/tuning/pins';
import type { BrowserStorage } from '../persistence/browser-storage';
import type * as client from '../workers/client';
import type { ImageSource } from '../workers/image-source';
import type { Layers } from './layers';
import type { Notice, Notifier } from './notices';
import type { QueryResult } from './query';
import type { ViewState } from './view';

export type Workers = typeof client;

/** What undo covers. A key whose value is undefined clears that setting. */
export type Changes = Partial<
  PairSettings & {
    readonly params: Params;
    readonly stack: { readonly id: string; readonly network: Network };
  }
>;

export interface HistoryEntry {
  readonly pairId: string;
  /** The values to restore. */
  readonly changes: Changes;
  readonly mergeKey?: string;
}

export interface OpenImage {
  readonly handleId: number;
  readonly source: ImageSource;
  /** The value that `handleId` was registered with. */
  readonly noData?: number;
}

export interface ProjectState {
  readonly project: Project;
  /** The selected acquisitions whose files are open, by id. */
  readonly openImages: ReadonlyMap<string, OpenImage>;
  readonly undoStack: readonly HistoryEntry[];
  readonly redoStack: readonly HistoryEntry[];
  /** Transient, and replaced together with the selection. */
  readonly tuning: TuningState;
  readonly comparisonMode: 'swipe' | 'difference';
}

export interface TasksState {
  readonly notices: readonly Notice[];
  readonly device:
    | { readonly status: 'starting' }
    | { readonly status: 'missing'; readonly reason: string }
    | {
        readonly status: 'ready';
        readonly adapter: Engine['adapter'];
        readonly bytesInUse: number;
      };
  /** Incremented to repeat the engine's queries, after a restart, a new budget or a retry. */
  readonly engineEpoch: number;
  readonly opening: OpeningState;
  /** The DEM files and the orbit files that were given in this session. */
  readonly terrainFiles: readonly PathedFile[];
  readonly orbitFiles: readonly PathedFile[];
  /** The images that were given as dates of a stack in this session, by acquisition id. */
  readonly stackSources: ReadonlyMap<string, ImageSource>;
  /** Why images of the last stack could not be read. */
  readonly stackErrors: readonly string[];
  /** Why pairs of its last run failed. */
  readonly stackFailures?: readonly string[];
  /** The date that the displacement layers show. Default: the last with values. */
  readonly stackDate?: string;
  readonly activeRun?: ActiveRun;
  readonly runFailure?: { readonly pairId: string; readonly message: string };
  readonly storageStatus: 'saved' | 'saving' | 'failed';
  /** The pair of the last session, which the user may continue with. */
  readonly lastSession?: {
    readonly pairId: string;
    readonly label: string;
    readonly params?: Params;
  };
  /** The last selected pair whose files were not open. Newly opened files may be copies of them. */
  readonly unopenedPairId?: string;
  readonly queryResults: ReadonlyMap<object, QueryResult<object, unknown>>;
}

export interface AppStore extends Notifier {
  readonly project: StoreApi<ProjectState>;
  readonly tasks: StoreApi<TasksState>;
  readonly view: StoreApi<ViewState>;
  readonly layers: StoreApi<Layers>;
  readonly workers: Workers;
  readonly storage: BrowserStorage;
  /** Calls `listener` after a change to any of the stores. Returns `unsubscribe`. */
  subscribe(this: void, listener: () => void): () => void;
}

export type Selector<Output> = (app: AppStore) => Output;

/** A selector that calls `compute` only when a member of `selectInputs` has changed. */
export function createSelector<const Inputs extends readonly unknown[], Output>(
  selectInputs: Selector<Inputs>,
  compute: (...inputs: Inputs) => Output,
): Selector<Output> {
  const caches = new WeakMap<AppStore, { readonly inputs: Inputs; readonly output: Output }>();
  return (app) => {
    const inputs = selectInputs(app);
    const cache = caches.get(app);
    // zustand's `shallow` builds two Maps per call, and this runs thousands of times per update.
    if (cache?.inputs.every((input, index) => Object.is(input, inputs[index]))) return cache.output;
    const output = compute(...inputs);
    caches.set(app, { inputs, output });
    return output;
  };
}
