import { computeArea, pair, type AxisPair } from '../../core/axes';
import { expandRect, snapOutward, uniteRects, type Rect } from '../../core/rect';

/** A rectangle of the image, and the tile row where it begins. */
export interface Slot {
  readonly rect: Rect;
  readonly top: number;
}

/** One slot around all that a batch needs, or one for each part if that takes less memory. */
export interface TilePlan {
  readonly size: AxisPair;
  readonly slots: readonly Slot[];
}

/** Each slot costs a dispatch, which is worth about this many pixels. */
const SLOT_OVERHEAD = 50_000;
/** Keeps a stacked tile within the workgroup counts that every device allows. */
const MAX_STACKED_ROWS = 200_000;

export function planTile(parts: readonly Rect[], halo: AxisPair, alignment: AxisPair): TilePlan {
  const addHalo = (rect: Rect) => snapOutward(expandRect(rect, halo), alignment);
  const whole = addHalo(uniteRects(parts));
  const singleSlotPlan = stackSlots([whole]);
  const overhead = parts.length * SLOT_OVERHEAD;
  if (overhead >= computeArea(singleSlotPlan.size)) return singleSlotPlan;

  const stacked = stackSlots(parts.map(addHalo));
  const isSmaller = computeArea(stacked.size) + overhead < computeArea(singleSlotPlan.size);
  return isSmaller && stacked.size.azimuth <= MAX_STACKED_ROWS ? stacked : singleSlotPlan;
}

/** One slot for each rectangle. All span the tile's width, so that no part of it is left unwritten. */
export function stackSlots(rects: readonly Rect[]): TilePlan {
  const width = rects.reduce((maxWidth, rect) => Math.max(maxWidth, rect.width), 0);
  let height = 0;
  const slots = rects.map((rect) => ({
    rect: { ...rect, width },
    top: (height += rect.height) - rect.height,
  }));
  return { size: pair(height, width), slots };
}

/** Where the first pixel of the plan's `index`th part lies in its tile. */
export function getOriginInTile({ slots }: TilePlan, index: number, part: Rect): AxisPair {
  const { rect, top } = slots[slots.length > 1 ? index : 0];
  return pair(top + part.row - rect.row, part.column - rect.column);
}
