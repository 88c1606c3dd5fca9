import type { Rect } from '../../core/rect';
import type { RasterInfo } from '../../model/raster';
import type { GeometryLayers } from './geometry-layers';

/** Samples at `offset + row * rowStride + column * pixelStride`, all in bytes. `rowStride` may be negative. */
export interface RawLayout {
  readonly kind: 'raw';
  readonly path: string;
  readonly offset: number;
  readonly pixelStride: number;
  readonly rowStride: number;
}

export interface AxisReversal {
  readonly reversesRows: boolean;
  readonly reversesColumns: boolean;
}

/** One burst of a COSAR file. `offset` is that of its first range line. */
export interface CosarLayout {
  readonly kind: 'cosar';
  readonly path: string;
  readonly offset: number;
}

/** One plane of the Zarr array in the directory `path`. */
export interface ZarrLayout {
  readonly kind: 'zarr';
  readonly path: string;
  readonly rowAxis: number;
  readonly columnAxis: number;
  /** The index along the third axis, if there is one. */
  readonly layer: number;
}

/** Where the samples of an image lie. */
type SampleLayout =
  | RawLayout
  | { readonly kind: 'tiff'; readonly path: string; readonly band: number }
  | { readonly kind: 'hdf5'; readonly path: string; readonly dataset: string }
  | PolarLayout
  | { readonly kind: 'transposed'; readonly source: RasterPlan; readonly reversesColumns: boolean }
  | ({ readonly kind: 'flipped'; readonly source: RasterPlan } & AxisReversal)
  | {
      readonly kind: 'polar-codes';
      readonly source: RasterPlan;
      readonly amplitudes: readonly number[];
    }
  | CosarLayout
  | ZarrLayout
  | { readonly kind: 'iq'; readonly real: RasterPlan; readonly imaginary: RasterPlan }
  | { readonly kind: 'mosaic'; readonly pieces: readonly MosaicPiece[] };

export type Layout = SampleLayout & {
  /** Rasters of the phases, in radians, that the producer has added to the samples. */
  readonly phaseLayers?: readonly RasterPlan[];
  readonly geometryLayers?: GeometryLayers<RasterPlan>;
};

/** The physical value is `stored * scale + offset`. */
export interface LinearScaling {
  readonly scale: number;
  readonly offset: number;
}

/** A complex image stored as an amplitude band and a phase band. */
export interface PolarLayout {
  readonly kind: 'polar';
  readonly amplitude: RasterPlan;
  readonly phase: RasterPlan;
  readonly amplitudeScaling: LinearScaling;
  /** The scaled amplitude is raised to this power. */
  readonly amplitudeExponent: number;
  /** To radians. */
  readonly phaseScaling: LinearScaling;
}

/** The part `from` of another image, placed at (row, column). Later pieces lie on top. */
export interface MosaicPiece {
  readonly plan: RasterPlan;
  readonly from: Rect;
  readonly row: number;
  readonly column: number;
  /** Samples of this value let the pieces below show through. */
  readonly transparent?: number;
}

/** The information needed to open an image. Serializable, so that workers can receive it. */
export interface RasterPlan {
  readonly info: RasterInfo;
  readonly layout: Layout;
}

/** An image found among the user's files. */
export interface DatasetDescriptor extends RasterPlan {
  /** Unique within a discovery, and the same whenever the same files are given. */
  readonly id: string;
  /** The file or product that holds it. The bands or datasets of one product share this. */
  readonly path: string;
  /** Its name within the product, as `--dataset` takes it. */
  readonly dataset?: string;
  readonly label: string;
  /** A `part` belongs to a larger image, as a burst does; `auxiliary` is geometry or a result. */
  readonly role: 'image' | 'part' | 'auxiliary';
  /** Every file that it needs, headers included. A directory stands for all that it holds. */
  readonly paths: readonly string[];
}

export function createDescriptor(
  found: Pick<DatasetDescriptor, 'path' | 'dataset' | 'info' | 'layout' | 'paths'> &
    Partial<Pick<DatasetDescriptor, 'role'>>,
): DatasetDescriptor {
  const { path, dataset, info } = found;
  const id = dataset === undefined ? path : `${path}#${dataset}`;
  return { role: 'image', ...found, id, label: info.name };
}

export function extractPlan({ info, layout }: RasterPlan): RasterPlan {
  return { info, layout };
}
