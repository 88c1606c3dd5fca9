import type { AxisPair } from '../core/axes';
import type { Rect } from '../core/rect';
import type { Prior } from './prior';
import type { RadarGeometry } from './radar-geometry';
import type { ByteOrder, SampleType } from './sample-type';
import type { Terrain } from './terrain';
import type { WindowLayout } from './window-grid';
import type { WindowGround } from './window-ground';

/** A coordinate system: `EPSG:n`, a PROJ string or WKT. */
export type Crs = string;

export type Geolocation =
  | {
      readonly kind: 'transform';
      readonly crs: Crs;
      /** GDAL's order, from the outer corner of the first pixel. */
      readonly transform: readonly [number, number, number, number, number, number];
      /** The size of the centre pixel on the ellipsoid. Map units are not ground metres. */
      readonly groundSpacingMetres?: AxisPair;
    }
  | {
      readonly kind: 'grid';
      /** Rising pixel indices of the nodes, evenly spaced or not. */
      readonly rows: readonly number[];
      readonly columns: readonly number[];
      /** Degrees at each node, row by row. */
      readonly latitudes: readonly number[];
      readonly longitudes: readonly number[];
    };

/** What is known of an image. Plain data, so it can cross to and from workers. */
export interface RasterInfo {
  readonly name: string;
  readonly format: string;
  readonly width: number;
  readonly height: number;
  readonly sampleType: SampleType;
  readonly byteOrder: ByteOrder;
  /** A declared value that marks missing samples. */
  readonly noData?: number;
  /** The shape of the blocks that must be decoded whole, if any. Aligned reads are cheapest. */
  readonly block?: AxisPair;
  /** ISO 8601, UTC. Exactly midnight means that the time of day is unknown. */
  readonly date?: string;
  /** In radar geometry the range spacing is slant range. */
  readonly spacingMetres?: AxisPair;
  /** Set where the header has no azimuth spacing. `spacingMetres` takes precedence. */
  readonly rangeSpacingMetres?: number;
  /** The columns are evenly spaced on the ground, and the slant spacing was derived from that. */
  readonly isGroundRange?: boolean;
  /** Why `spacingMetres` is absent and how to get it, in full sentences. Shown when metres are withheld. */
  readonly unknownSpacingReason?: string;
  /** At the middle column. */
  readonly incidenceDegrees?: number;
  /** The slant range of the middle column, from which the incidence at the others follows. */
  readonly centreRangeMetres?: number;
  readonly geolocation?: Geolocation;
  /** The orbit and timing of the grid that the samples are on, if it is in zero-Doppler slant range. */
  readonly radar?: RadarGeometry;
  /** Set for a band of a file that has several, or that names its only one. `index` counts from 0. */
  readonly band?: { readonly index: number; readonly count: number; readonly name?: string };
  /** Set for a product as the agency delivers it, on its own grid and so not coregistered. */
  readonly acquisition?: RawProductInfo;
}

export interface RawProductInfo {
  readonly swath?: string;
  readonly polarisation?: string;
  /** One burst of a swath. Its identifier and its time since the ascending node recur each pass. */
  readonly burst?: { readonly id?: number; readonly nodeSeconds: number };
}

export interface Raster {
  readonly info: RasterInfo;
  /**
   * Fills `into` with the samples of `rect`, which lies inside the image: packed row by row, in
   * the type and byte order of `info`. `into` may be mapped GPU memory, so it is never transferred.
   * Several reads may be in flight at once.
   */
  read(rect: Rect, into: Uint8Array, signal?: AbortSignal): Promise<void>;
  /** For samples that pass through other memory anyway: starts to read before `into` is there. */
  readEarly?(rect: Rect, into: Promise<Uint8Array>): Promise<void>;
  /** The same samples in the order of the file, where `read` would have to rearrange them. */
  planStoredRead?(this: void, rect: Rect): StoredRead;
  /** The samples without the phase layers that the product lists. Correlation reads these. */
  readonly baseband?: Pick<Raster, 'read'>;
  /** For a raster that is read elsewhere: whether `read` already gives the baseband. */
  hasBaseband?(): Promise<boolean>;
  /** The ground at each window, if the image has full-resolution geometry rasters. */
  readGround?(layout: WindowLayout, signal?: AbortSignal): Promise<WindowGround | undefined>;
  /** Whether reading part of a row costs as much as reading all of it. */
  readonly readsWholeRows?: boolean;
  /** Reads one of `info.radar.joinedBursts` whole, in the burst's own pixels. */
  getBurstReader?(this: void, index: number): SampleReader;
}

/** Where the samples of a rectangle lie in a buffer. The members apply in the order listed. */
export interface SampleOrder {
  readonly reversesRows: boolean;
  readonly reversesColumns: boolean;
  readonly isTransposed: boolean;
  /** The columns are split into panels of this width, each packed row by row, one after another. */
  readonly panelWidth: number;
  /** The first panel is narrower by this many columns. */
  readonly panelOffset: number;
  /** All real parts precede all imaginary parts. */
  readonly isPlanar: boolean;
}

export const ROW_MAJOR_ORDER: SampleOrder = {
  reversesRows: false,
  reversesColumns: false,
  isTransposed: false,
  panelWidth: 2 ** 30,
  panelOffset: 0,
  isPlanar: false,
};

export interface StoredRead {
  readonly order: SampleOrder;
  read(into: Uint8Array): Promise<void>;
}

/** The fastest read of `rect`, for a consumer that can index any order. */
export function planFastestRead(raster: Omit<Raster, 'info'>, rect: Rect): StoredRead {
  return raster.planStoredRead?.(rect) ?? planRowMajorRead(raster, rect);
}

export function planRowMajorRead(reader: SampleReader, rect: Rect): StoredRead {
  return { order: ROW_MAJOR_ORDER, read: (into) => reader.read(rect, into) };
}

export type SampleReader = Pick<Raster, 'read' | 'readEarly'>;

export interface ImagePair {
  readonly reference: Raster;
  readonly secondary: Raster;
  /** The terrain that `RunConfig.terrain` names, loaded for the reference's footprint. */
  readonly terrain?: Terrain;
  /** The velocity map that `RunConfig.prior` names. */
  readonly prior?: Prior;
  /** In a stack, the image in whose pixels the windows lie. `runStackPair` reads it. */
  readonly grid?: Raster;
}

export const IMAGE_ROLES = ['reference', 'secondary'] as const;
export type ImageRole = (typeof IMAGE_ROLES)[number];
export type PairInfo = Readonly<Record<ImageRole, RasterInfo>>;

export function getPairInfo({
  reference,
  secondary,
}: Record<ImageRole, Pick<Raster, 'info'>>): PairInfo {
  return { reference: reference.info, secondary: secondary.info };
}

export function getSize({ height, width }: Pick<RasterInfo, 'height' | 'width'>): AxisPair {
  return { azimuth: height, range: width };
}

export function getBounds({ height, width }: Pick<RasterInfo, 'height' | 'width'>): Rect {
  return { row: 0, column: 0, height, width };
}
