import { create } from 'zustand';
import type { AxisPair } from '../../core/axes';
import type { LatLon } from '../../geometry/ellipsoid';

export interface Pointer {
  /** In reference pixels. Absent while the pointer is off the map. */
  readonly position?: AxisPair;
  readonly location?: LatLon;
  /** Whether the pointer is right of the swipe divider, over the compared run. */
  readonly isPastSwipe?: boolean;
}

function createPointerStore() {
  return create<Pointer>(() => ({}));
}

export const usePointer = createPointerStore();
