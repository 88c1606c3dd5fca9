import type { StoreApi } from 'zustand';
import { isAbort, getErrorMessage } from '../../core/errors';

export interface Notice {
  readonly id: number;
  /** An `info` expires; the others stay until they are dismissed. */
  readonly level: 'info' | 'warning' | 'error';
  readonly title: string;
  readonly message?: string;
  readonly action?: { readonly label: string; readonly run: () => void };
}

const MAX_NOTICES = 4;
const INFO_LIFETIME_MS = 8000;
const TICK_MS = 100;

type NoticeState = { readonly notices: readonly Notice[] };
export type Notifier = ReturnType<typeof createNotifier>;

export function createNotifier(
  store: Pick<StoreApi<NoticeState>, 'getState'> & { setState(state: NoticeState): void },
) {
  let nextId = 1;

  function dismissNotice(id: number): void {
    store.setState({ notices: store.getState().notices.filter((notice) => notice.id !== id) });
  }

  /** Counts down in ticks, so that time in which the main thread is blocked does not count. */
  function expireNotice(id: number, remainingMs: number): void {
    if (remainingMs > 0) setTimeout(() => expireNotice(id, remainingMs - TICK_MS), TICK_MS);
    else dismissNotice(id);
  }

  /** Shows a message over the map. It replaces an earlier one with the same title. */
  function notify(notice: Omit<Notice, 'id'>): void {
    const id = nextId++;
    const others = store.getState().notices.filter(({ title }) => title !== notice.title);
    store.setState({ notices: [...others, { ...notice, id }].slice(-MAX_NOTICES) });
    if (notice.level === 'info') expireNotice(id, INFO_LIFETIME_MS);
  }

  /** Shows `error`, unless it is an abort. */
  function reportError(title: string, error: unknown): void {
    if (!isAbort(error)) notify({ level: 'error', title, message: getErrorMessage(error) });
  }

  /** Runs `action` from an event handler. A failure becomes a notice titled `errorTitle`. */
  function attempt(errorTitle: string, action: () => unknown): void {
    (async () => await action())().catch((error: unknown) => reportError(errorTitle, error));
  }

  return { notify, dismissNotice, reportError, attempt };
}
