import type { AxisPair } from '../../core/axes';
import type { Rect } from '../../core/rect';
import type { OffsetField } from '../../model/offset-field';
import type { WindowGrid } from '../../model/window-grid';
import type { StackLayerId } from './layers';

interface ShapeStyle {
  /** Makes the interior of a rectangle or polygon pickable: see `MapPoint.shapeId`. */
  readonly id?: string;
  /** `#rrggbb`. */
  readonly colour: string;
  readonly label?: string;
  /** In screen pixels. */
  readonly lineWidth?: number;
  readonly isDashed?: boolean;
  /** From 0, the default, to 1. */
  readonly fillOpacity?: number;
}

/** Positions are pixel indices of the reference: a pixel's centre is at whole numbers. */
export type Shape = ShapeStyle &
  (
    | { readonly kind: 'rect'; readonly rect: Rect }
    | { readonly kind: 'line' | 'points'; readonly positions: readonly AxisPair[] }
    | {
        readonly kind: 'polygon';
        readonly positions: readonly AxisPair[];
        readonly holes?: readonly (readonly AxisPair[])[];
      }
  );

export interface StackLayer {
  readonly label: string;
  readonly unit: string;
  readonly values: Float32Array;
  /** What the automatic colour bounds follow in place of `values`, so that all dates share them. */
  readonly scaleValues?: Float32Array;
}

/** The layers of a stack, each with one value for each window of `layout`. */
export interface StackLayers {
  readonly layout: WindowGrid;
  readonly layers: Partial<Record<StackLayerId, StackLayer>>;
}

/** Results that are drawn over the run's, through the same layers and colour scales. */
export interface Patch {
  readonly layout: WindowGrid;
  readonly results: OffsetField;
}
