import type { AxisPair } from '../core/axes';
import type { Crs } from './raster';

/** A north-up grid of square cells, in the units of `crs`. `left` and `top` are its outer edges. */
export interface MapGrid {
  readonly crs: Crs;
  readonly left: number;
  readonly top: number;
  readonly posting: number;
  /** Rows and columns. */
  readonly size: AxisPair;
}

/** Where the cells of a raster lie. */
export type Georeference =
  | {
      readonly kind: 'transform';
      /** Absent if the transform leads to pixel coordinates of the reference image. */
      readonly crs?: Crs;
      /** GDAL's order, from the outer corner of the first cell. */
      readonly transform: readonly [number, number, number, number, number, number];
    }
  | {
      readonly kind: 'control-points';
      /** Column, row, longitude and latitude. Columns and rows count from the outer corner. */
      readonly points: readonly (readonly [number, number, number, number])[];
    };

export type BandValues = Float32Array | Float64Array | Uint8Array;

export interface RasterBand {
  /** Lower-case words, such as `east velocity`. */
  readonly name: string;
  /** Empty if dimensionless. */
  readonly unit: string;
  /** The names of the codes, by index, of a band that must not be averaged. */
  readonly categories?: readonly string[];
  /** Whether the band has a plane for each of the raster's `times`. */
  readonly hasTimeAxis?: boolean;
  /** One plane, row by row, with NaN as no-data. A writer holds one plane at a time. */
  readPlane(timeIndex: number): BandValues | Promise<BandValues>;
}

/** The input of the GeoTIFF and NetCDF writers. */
export interface MapRaster {
  readonly size: AxisPair;
  readonly georeference: Georeference;
  readonly bands: readonly RasterBand[];
  /** ISO 8601, rising. */
  readonly times?: readonly string[];
  /** By lower-case key. GeoTIFF holds the keys in upper case. Undefined values are left out. */
  readonly metadata: Readonly<Record<string, string | number | undefined>>;
}

export function createGeoreference({ crs, left, top, posting }: MapGrid): Georeference {
  return { kind: 'transform', crs, transform: [left, posting, 0, top, 0, -posting] };
}
