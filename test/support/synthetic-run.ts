import { type AxisPair, ZERO } from '../../src/core/axes';
import { DEFAULT_PARAMS } from '../../src/model/parameters';
import type { RunRecord } from '../../src/model/run-record';
import type { WindowLayout } from '../../src/model/window-grid';
import type { Geolocation, RasterInfo } from '../../src/model/raster';
import { createSyntheticField } from './synthetic-field';

export function createRasterInfo(info: Partial<RasterInfo> = {}): RasterInfo {
  return {
    name: 'a.slc',
    format: 'test',
    width: 1000,
    height: 800,
    sampleType: 'CFloat32',
    byteOrder: 'little',
    ...info,
  };
}

/** Square pixels with north up, from the outer corner (x, y). */
export function createNorthUpGeolocation(
  crs: string,
  x: number,
  y: number,
  spacing: number,
): Geolocation {
  return { kind: 'transform', crs, transform: [x, spacing, 0, y, 0, -spacing] };
}

/** A synthetic run between two images that are twelve days apart. */
export function createSyntheticRun(
  info: Partial<RasterInfo>,
  layout: WindowLayout,
  getValues: (
    centre: AxisPair,
    index: number,
  ) => Partial<Record<'azimuth' | 'range' | 'status', number>>,
): RunRecord {
  return {
    ...createSyntheticField(layout, getValues),
    reference: createRasterInfo({ date: '2024-01-01T00:00:00Z', ...info }),
    secondary: createRasterInfo({ ...info, name: 'b.slc', date: '2024-01-13T00:00:00Z' }),
    params: { ...DEFAULT_PARAMS, method: 'precise', window: layout.window },
    gross: ZERO,
    givenGross: ZERO,
  };
}
