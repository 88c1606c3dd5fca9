import type { RunConfig } from './run-config';
import type { RunRecord } from './run-record';
import type { ImageRole } from './raster';

/** A run's windows, search centres and results. */
export type RunField = Omit<RunRecord, ImageRole | 'params' | 'terrain'>;

/** The arrays of a field in a blob, which the browser pages to disk. */
export interface PackedArrays {
  readonly blob: Blob;
  /** In their order in `blob`. */
  readonly descriptors: { name: string; type: 'float32' | 'float64' | 'uint8' | 'int32x2' }[];
}

/** One correlation of two acquisitions, computed in the web app or imported from files. */
export interface Run {
  readonly id: string;
  readonly name: string;
  /** Milliseconds since the epoch. */
  readonly createdAt: number;
  readonly acquisitionIds: Readonly<Record<ImageRole, string>>;
  readonly config: RunConfig;
  /** Unless it is `done`, unprocessed windows have the status `pending`. */
  readonly status: 'running' | 'done' | 'cancelled' | 'failed';
  /** Filled in place while `status` is `running`; the `Run` object is replaced after each update. */
  readonly field: RunField;
  /** The no-data values that the correlation used. Later overrides do not change them. */
  readonly noData: Readonly<Partial<Record<ImageRole, number>>>;
  readonly seconds?: number;
  /** A description of the source of the gross offsets, for exports. */
  readonly grossSource?: string;
  /** Set for a pair of a stack: the acquisition in whose pixels the windows lie. `config` is then unresolved. */
  readonly gridId?: string;
  /** Set with `gridId`, so that memory does not grow with the pairs. The arrays of `field` are then empty. */
  readonly packed?: PackedArrays;
  /** Imported results do not record `config.gross` and `config.points`. */
  readonly isImported?: boolean;
  /** Storage version 1 kept this hash instead of `config.gross` and `config.points`. */
  readonly legacyConfigHash?: string;
}
