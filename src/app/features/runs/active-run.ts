// The one long task of the engine that shows its progress and can be cancelled.
import type { AppStore } from '../../store/app-store';
import { selectPairId } from '../../store/project';

export interface ActiveRun {
  readonly controller: AbortController;
  /** Absent while the run is being planned. */
  readonly progress?: {
    readonly done: number;
    readonly total: number;
    readonly secondsLeft?: number;
    /** Replaces the count of windows. */
    readonly label?: string;
  };
}

export interface TaskOptions {
  readonly signal: AbortSignal;
  onUpdate(this: void, progress: ActiveRun['progress']): void;
}

/** Calls `task` as the active run, and aborts it when the value of `selectScope` changes. */
export async function withActiveRun<Output>(
  app: AppStore,
  task: (options: TaskOptions) => Promise<Output>,
  selectScope: (app: AppStore) => unknown = selectPairId,
): Promise<Output> {
  const [controller, scope] = [new AbortController(), selectScope(app)];
  app.tasks.setState({ activeRun: { controller } });
  const unsubscribe = app.project.subscribe(() => selectScope(app) !== scope && controller.abort());
  try {
    return await task({
      signal: controller.signal,
      onUpdate: (progress) => app.tasks.setState({ activeRun: { controller, progress } }),
    });
  } finally {
    unsubscribe();
    app.tasks.setState({ activeRun: undefined });
  }
}
