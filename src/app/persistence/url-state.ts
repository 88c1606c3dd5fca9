// Keeps parameters, view and layers in the URL fragment, and the tab's pair in `history.state`.
import { getErrorMessage } from '../../core/errors';
import { openSample, selectOpening, selectSampleName } from '../features/images/images';
import type { AppStore } from '../store/app-store';
import { selectPairId, selectParams, setParams } from '../store/project';
import { selectStoredView } from '../store/view';
import { DEFAULT_PARAMS } from '../../model/parameters';
import { readLink, writeLink, type Link } from './link';
import { restoreSession } from './restore';

/** View and layers change on every frame of a drag, and browsers rate-limit `replaceState`. */
const DRAG_DEBOUNCE_MS = 400;
const EDIT_DEBOUNCE_MS = 50;

/** What a tab keeps through a reload and no link carries. */
interface TabState {
  readonly pairKey?: string;
  readonly isRunning?: boolean;
}

export function formatCurrentLink(app: AppStore): string {
  const view = selectStoredView(app.view.getState());
  return writeLink({
    params: selectParams(app),
    view,
    layers: app.layers.getState(),
    sample: selectSampleName(app),
  });
}

export async function applyLink(app: AppStore, link: Link): Promise<void> {
  const applySettings = () => {
    setParams(app, link.params);
    app.view.setState({ camera: undefined, ...link.view });
    app.layers.setState(link.layers);
  };
  applySettings();
  if (!link.sample || link.sample === selectSampleName(app)) return;
  await openSample(app, link.sample);
  // A sample sets its own parameters, which apply only if the link names nothing but a method.
  const params = { ...link.params, method: DEFAULT_PARAMS.method };
  if (writeLink({ ...link, params, sample: undefined })) applySettings();
  else setParams(app, { method: link.params.method });
}

function readUrl(app: AppStore, url: string): void {
  try {
    const link = readLink(new URL(url).hash.slice(1));
    app.attempt('Could not make the sample', () => applyLink(app, link));
  } catch (error) {
    const title = 'The settings in this address were not used';
    app.notify({ level: 'warning', title, message: getErrorMessage(error) });
  }
}

function updateTabState(changes: TabState): void {
  history.replaceState({ ...history.state, ...changes }, '');
}

/** Restores the tab, and from then on updates its history entry without adding new ones. */
export function startUrlState(app: AppStore): void {
  const { pairKey, isRunning }: TabState = { ...history.state };
  if (isRunning) {
    const message = 'Finished runs are kept. Press Run to start it again.';
    app.notify({ level: 'info', title: 'The reload stopped a run', message });
    updateTabState({ isRunning: false });
  }
  app.attempt('Earlier work could not be restored', () => restoreSession(app, pairKey));
  readUrl(app, location.href);
  // A pending `writeUrl` can replace `location.hash` before the event is dispatched.
  addEventListener('hashchange', ({ newURL }) => readUrl(app, newURL));

  let timer: ReturnType<typeof setTimeout> | undefined;
  const scheduleWrite = (delayMs: number) => {
    clearTimeout(timer);
    timer = setTimeout(writeUrl, delayMs);
  };
  function writeUrl(): void {
    // While the sample of a link is being generated, the URL must keep naming it.
    if (selectOpening(app).activity) return scheduleWrite(EDIT_DEBOUNCE_MS);
    const text = formatCurrentLink(app);
    if (text === location.hash.slice(1)) return;
    history.replaceState(
      history.state,
      '',
      text ? `#${text}` : location.pathname + location.search,
    );
  }
  for (const store of [app.view, app.layers])
    store.subscribe(() => scheduleWrite(DRAG_DEBOUNCE_MS));
  app.project.subscribe(({ project }, { project: previous }) => {
    const isNewSelection = project.selection !== previous.selection;
    if (isNewSelection) updateTabState({ pairKey: selectPairId(app) });
    if (isNewSelection || project.params !== previous.params) scheduleWrite(EDIT_DEBOUNCE_MS);
  });
  app.tasks.subscribe(({ activeRun }, previous) => {
    if (!activeRun !== !previous.activeRun) updateTabState({ isRunning: activeRun !== undefined });
  });
  addEventListener('beforeunload', (event) => {
    if (app.tasks.getState().storageStatus === 'failed') event.preventDefault();
  });
}
