import type { AxisPair } from '../../core/axes';

export interface MapPoint {
  /** Pixel indices of the reference, not rounded. They may lie outside the image. */
  readonly position: AxisPair;
  readonly isOnImage: boolean;
  /** How many image pixels the pointer may miss a target by. */
  readonly tolerance: AxisPair;
  /** The window of the displayed run whose cell is here, while a result layer is shown. */
  readonly cell?: { readonly index: number; readonly centre: AxisPair };
}

export interface MapDrag {
  move(point: MapPoint): void;
  end?(point: MapPoint): void;
  /** Escape was pressed. */
  cancel?(): void;
}

/** Handlers are asked newest first, and not at all while a shape is being drawn. */
export interface MapHandler {
  /** Returns true to keep the click from the other handlers. Enter clicks the map's middle. */
  onClick?(point: MapPoint): boolean;
  /** Returns a drag to take it over; otherwise the map pans. */
  onDragStart?(point: MapPoint): MapDrag | undefined;
  /** An arrow key, as -1, 0 or 1 on each axis. Returns true if used; otherwise the map pans. */
  onStep?(direction: AxisPair): boolean;
  /** Escape was pressed on the map with nothing else to back out of. */
  onEscape?(): boolean;
  /** A CSS cursor. */
  cursorAt?(point: MapPoint): string | undefined;
}

const handlers = new Set<MapHandler>();

/** Returns the function that removes the handler. */
export function addMapHandler(handler: MapHandler): () => void {
  handlers.add(handler);
  return () => handlers.delete(handler);
}

/** The answer of the first handler that gives one. */
export function askMapHandlers<Answer>(
  ask: (handler: MapHandler) => Answer | false | undefined,
): Answer | undefined {
  for (const handler of [...handlers].reverse()) {
    const answer = ask(handler);
    if (answer) return answer;
  }
  return undefined;
}
