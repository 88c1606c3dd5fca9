import { create } from 'zustand';

export interface KeyBinding {
  /** Values of `KeyboardEvent.key`, each after an optional `Ctrl+` (Command on a Mac) and `Shift+`. */
  readonly keys: readonly string[];
  readonly label: string;
  /** The heading in the list of shortcuts. */
  readonly group: string;
  /** Without it the entry only explains a gesture, such as `Drag`. Returning false passes the key on. */
  readonly run?: (event: KeyboardEvent) => unknown;
}

/** The one key map: it drives both the keyboard and the list of shortcuts. */
export const useKeyMap = create<{ bindings: readonly KeyBinding[] }>(() => ({ bindings: [] }));

/** Adds bindings, which go ahead of older ones, and returns their removal, as `useEffect` wants. */
export function bindKeys(...added: KeyBinding[]): () => void {
  useKeyMap.setState(({ bindings }) => ({ bindings: [...bindings, ...added] }));
  return () =>
    useKeyMap.setState(({ bindings }) => ({
      bindings: bindings.filter((binding) => !added.includes(binding)),
    }));
}

function spell({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  // Shift is already part of a symbol such as "?", and which symbols need it varies by keyboard.
  const namesShift = shiftKey && /^[a-z]/i.test(key);
  return `${ctrlKey || metaKey ? 'ctrl+' : ''}${namesShift ? 'shift+' : ''}${key.toLowerCase()}`;
}

export function dispatchKey(event: KeyboardEvent): void {
  const pressed = spell(event);
  const isHandled = useKeyMap
    .getState()
    .bindings.toReversed()
    .filter(({ keys }) => keys.some((key) => key.toLowerCase() === pressed))
    .some(({ run }) => run && run(event) !== false);
  if (isHandled) event.preventDefault();
}
