import type { AxisPair } from '../core/axes';

/** `across` and `along` are relative to the swath's line; `azimuth` is north in geocoded images. */
export const COMPONENTS = ['across', 'along', 'magnitude', 'azimuth', 'range'] as const;
export type ProfileComponent = (typeof COMPONENTS)[number];

/** A swath profile and its discontinuity fit. Absent lengths take their defaults. */
export interface ProfileDefinition {
  readonly from: AxisPair;
  readonly to: AxisPair;
  readonly component: ProfileComponent;
  readonly fitsDiscontinuity: boolean;
  /** The size of a pixel in the unit of `width`, `at`, `gap` and `span`. */
  readonly pixelSize: AxisPair;
  readonly width?: number;
  readonly at?: number;
  readonly gap?: number;
  readonly span?: number;
}
