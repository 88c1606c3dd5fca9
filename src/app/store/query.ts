// Asynchronous derived state. A query maps an input, selected from the stores, to an output. One
// call runs at a time and the latest input wins; only the last result is stored.
import { getErrorMessage } from '../../core/errors';
import type { AppStore } from './app-store';

export interface Query<Input extends object, Output> {
  /** Compared shallowly. Undefined disables the query and drops its result. */
  selectInput(app: AppStore): Input | undefined;
  /** An outdated result stays visible while its scope is that of the input. Default: the input. */
  getScope?(input: Input): unknown;
  run(app: AppStore, input: Input, signal: AbortSignal): Promise<Output>;
  /** If set, a failure is also shown as a notice with this title. */
  readonly errorTitle?: string;
}

export interface QueryResult<Input, Output> {
  readonly input: Input;
  readonly output?: Output;
  readonly error?: string;
}

/** A call within the same scope is aborted by newer input only after it has run this long. */
const ABORT_TIMEOUT_MS = 400;

/** Infers `Input` and `Output`. The query must also be listed in `create-app-store.ts`. */
export function defineQuery<Input extends object, Output>(query: Query<Input, Output>) {
  return query;
}

/** Runs for every query on every store update, where zustand's `shallow` would build two Maps. */
export function isSameInput(a: object | undefined, b: object | undefined): boolean {
  if (a === b || !a || !b) return a === b;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length &&
    keys.every((key) => Object.is(Reflect.get(a, key), Reflect.get(b, key)))
  );
}

function isSameScope<Input extends object>(query: Query<Input, unknown>, a: Input, b?: Input) {
  return (
    b !== undefined &&
    (query.getScope ? query.getScope(a) === query.getScope(b) : isSameInput(a, b))
  );
}

export function getLastResult<Input extends object, Output>(
  app: AppStore,
  query: Query<Input, Output>,
) {
  return app.tasks.getState().queryResults.get(query) as QueryResult<Input, Output> | undefined;
}

/** The last result, unless it belongs to another scope. */
export function selectResult<Input extends object, Output>(
  app: AppStore,
  query: Query<Input, Output>,
): QueryResult<Input, Output> | undefined {
  const result = getLastResult(app, query);
  return result && isSameScope(query, result.input, query.selectInput(app)) ? result : undefined;
}

/** Whether the query is enabled and has no result for its current input. */
export function isPending(app: AppStore, query: Query<object, unknown>): boolean {
  const input = query.selectInput(app);
  return input !== undefined && !isSameInput(input, getLastResult(app, query)?.input);
}

export function waitForQuery(app: AppStore, query: Query<object, unknown>): Promise<void> {
  return new Promise((resolve) => {
    const check = () => {
      if (isPending(app, query)) return;
      unsubscribe();
      resolve();
    };
    const unsubscribe = app.subscribe(check);
    check();
  });
}

/** Runs `query` whenever its input changes, for the lifetime of `app`. */
export function startQuery(app: AppStore, query: Query<object, unknown>): void {
  let call: { input: object; controller: AbortController; deadline: number } | undefined;

  function storeResult(result: QueryResult<object, unknown> | undefined): void {
    const queryResults = new Map(app.tasks.getState().queryResults);
    if (result) queryResults.set(query, result);
    else if (!queryResults.delete(query)) return;
    app.tasks.setState({ queryResults });
  }

  async function execute(input: object): Promise<void> {
    const controller = new AbortController();
    const { signal } = controller;
    call = { input, controller, deadline: performance.now() + ABORT_TIMEOUT_MS };
    let result: QueryResult<object, unknown>;
    try {
      result = { input, output: await query.run(app, input, signal) };
    } catch (error) {
      result = { input, error: getErrorMessage(error) };
      if (query.errorTitle && !signal.aborted) app.reportError(query.errorTitle, error);
    }
    call = undefined;
    if (signal.aborted) update();
    else storeResult(result);
  }

  function update(): void {
    const input = query.selectInput(app);
    if (call && !isSameInput(input, call.input)) {
      const isObsolete =
        !isSameScope(query, call.input, input) || performance.now() > call.deadline;
      if (isObsolete) call.controller.abort();
      // Only the first edit of a burst aborts: otherwise a drag on a slow GPU would show no result.
      call.deadline = Infinity;
    }
    if (!input) {
      if (app.tasks.getState().queryResults.has(query)) storeResult(undefined);
    } else if (!call && isPending(app, query)) void execute(input);
  }

  app.subscribe(update);
  update();
}
