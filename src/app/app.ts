// The page's one `AppStore`, bound to real workers and IndexedDB. Only components import this.
import { createStore, delMany, get, keys, setMany } from 'idb-keyval';
import { useSyncExternalStore } from 'react';
import { createAppStore } from './create-app-store';
import type { Selector, TasksState } from './store/app-store';
import { useLayers } from './store/layers';
import { useView } from './store/view';
import * as workers from './workers/client';

const objectStore = createStore('driftscope', 'work');

export const app = createAppStore({
  workers,
  view: useView,
  layers: useLayers,
  database: {
    get: (key) => get(key, objectStore),
    listKeys: () => keys(objectStore),
    setMany: (entries) => setMany(entries, objectStore),
    deleteMany: (deleted) => delMany(deleted, objectStore),
  },
});

export const { attempt, notify, reportError } = app;

/** `selector` must return a primitive or a referentially stable value. */
export function useApp<Output>(selector: Selector<Output>): Output {
  return useSyncExternalStore(app.subscribe, () => selector(app));
}

export function useTasks<Output>(selector: (tasks: TasksState) => Output): Output {
  return useApp(({ tasks }) => selector(tasks.getState()));
}
