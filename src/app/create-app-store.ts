import { createStore } from 'zustand';
import { EMPTY_PROJECT } from '../model/project';
import { IDLE_OPENING } from './features/images/images';
import { interferogramQuery } from './features/layers/interferogram';
import { smoothFieldQuery } from './features/layers/smooth-field';
import { postprocessQuery } from './features/quality/postprocessing';
import { bulkShiftQuery, aliasingQuery } from './features/setup/run-config';
import { stackRunQuery } from './features/stack/stack';
import { displacementQuery, seriesQuery, stackQuery } from './features/stack/time-series';
import { livePatchQuery, suggestionQuery, sweepQuery } from './features/tuning/experiments';
import { preloadQuery, previewQuery, warmUpQuery } from './features/tuning/preview';
import {
  hillshadeQuery,
  orbitQuery,
  relocateShapesQuery,
  requiredTilesQuery,
  terrainQuery,
} from './features/terrain/terrain';
import { conversionQuery, sensorModelQuery } from './features/units/conversion';
import { geographicProjectionQuery } from './map/geographic-projection-query';
import { BrowserStorage, type KeyValueStore } from './persistence/browser-storage';
import { storedSourcesQuery, storeSourcesQuery } from './persistence/file-handles';
import type { AppStore, ProjectState, TasksState } from './store/app-store';
import { createNotifier } from './store/notices';
import { startQuery } from './store/query';
import { noDataQuery } from './features/images/metadata';

const QUERIES = [
  noDataQuery,
  orbitQuery,
  terrainQuery,
  relocateShapesQuery,
  requiredTilesQuery,
  hillshadeQuery,
  preloadQuery,
  previewQuery,
  bulkShiftQuery,
  aliasingQuery,
  warmUpQuery,
  livePatchQuery,
  suggestionQuery,
  sweepQuery,
  postprocessQuery,
  conversionQuery,
  sensorModelQuery,
  geographicProjectionQuery,
  smoothFieldQuery,
  interferogramQuery,
  stackQuery,
  stackRunQuery,
  displacementQuery,
  seriesQuery,
  storedSourcesQuery,
  storeSourcesQuery,
];

type Dependencies = Pick<AppStore, 'workers' | 'view' | 'layers'> & { database: KeyValueStore };

export function createAppStore({ workers, database, view, layers }: Dependencies): AppStore {
  const project = createStore<ProjectState>(() => ({
    project: EMPTY_PROJECT,
    openImages: new Map(),
    undoStack: [],
    redoStack: [],
    tuning: {},
    comparisonMode: 'swipe',
  }));
  const tasks = createStore<TasksState>(() => ({
    notices: [],
    device: { status: 'starting' },
    engineEpoch: 0,
    opening: IDLE_OPENING,
    terrainFiles: [],
    orbitFiles: [],
    stackSources: new Map(),
    stackErrors: [],
    storageStatus: 'saved',
    queryResults: new Map(),
  }));
  const notifier = createNotifier(tasks);
  const storage = new BrowserStorage(database, { project, tasks, ...notifier });
  function subscribe(listener: () => void) {
    const subscriptions = [project, tasks, view, layers].map((store) => store.subscribe(listener));
    return () => subscriptions.forEach((unsubscribe) => unsubscribe());
  }
  const app = { project, tasks, view, layers, workers, storage, subscribe, ...notifier };
  for (const query of QUERIES) startQuery(app, query);
  return app;
}
