// An acquisition is one image of a project, whether or not its files are open. It is the only
// source of metadata: runs refer to acquisitions by id and keep no copy of dates or spacings.
import type { RasterInfo, ImageRole } from './raster';

export type InfoOverrides = Pick<
  RasterInfo,
  'date' | 'spacingMetres' | 'incidenceDegrees' | 'geolocation' | 'noData' | 'radar'
>;

export interface Acquisition {
  /** A fingerprint of the files' content and modification times, stable across sessions. */
  readonly id: string;
  /** The fingerprint without modification times, which copies of the files share. */
  readonly contentId?: string;
  /** The ids of acquisitions that were merged into this one. */
  readonly aliases?: readonly string[];
  /** Empty if the image is known only from imported results. */
  readonly paths: readonly string[];
  /** The name of the simulated scene, if any. */
  readonly sample?: string;
  /** The metadata in the files. */
  readonly fileInfo: RasterInfo;
  readonly overrides: InfoOverrides;
}

export const DETACHED_ID_PREFIX = 'results:';

/** An acquisition without files, for an image that imported results name. */
export function createDetachedAcquisition(fileInfo: RasterInfo): Acquisition {
  const { name, height, width, date } = fileInfo;
  const id = DETACHED_ID_PREFIX + [name, height, width, date].join();
  return { id, paths: [], fileInfo, overrides: {} };
}

const resolvedInfos = new WeakMap<Acquisition, RasterInfo>();

/** `fileInfo` with `overrides` applied. Referentially stable for one `acquisition`. */
export function resolveInfo(acquisition: Acquisition): RasterInfo {
  return resolvedInfos.getOrInsertComputed(acquisition, ({ fileInfo, overrides }) => ({
    ...fileInfo,
    ...overrides,
  }));
}

/** Whether `info`, as recorded in imported results, has the name, size and day of `acquisition`. */
export function isSameImage(acquisition: Acquisition, info: RasterInfo): boolean {
  const { name, height, width, date } = resolveInfo(acquisition);
  const isSameDay = !date || !info.date || date.slice(0, 10) === info.date.slice(0, 10);
  return name === info.name && height === info.height && width === info.width && isSameDay;
}

export function getOtherSlot(slot: ImageRole): ImageRole {
  return slot === 'reference' ? 'secondary' : 'reference';
}

export function mapSlots<Value>(getValue: (slot: ImageRole) => Value): Record<ImageRole, Value> {
  return { reference: getValue('reference'), secondary: getValue('secondary') };
}
