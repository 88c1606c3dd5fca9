// Plans of images that are rearranged as they are read: joined, flipped or transposed.

import { pair } from '../../core/axes';
import type { Geolocation } from '../../model/raster';
import { COMPLEX_TYPES, getBytesPerSample } from '../../model/sample-type';
import { type AxisReversal, extractPlan, type Layout, type RasterPlan } from './descriptor';
import { createGridGeolocation, type GroundPoint } from './geolocation';

/** Undefined unless the two parts have one size and one signed type. */
export function planIqImage(real: RasterPlan, imaginary: RasterPlan): RasterPlan | undefined {
  const sampleType = COMPLEX_TYPES[real.info.sampleType];
  const keys = ['width', 'height', 'sampleType', 'byteOrder'] as const;
  if (!sampleType || keys.some((key) => real.info[key] !== imaginary.info[key])) return undefined;
  return {
    info: { ...real.info, sampleType },
    layout: { kind: 'iq', real: extractPlan(real), imaginary: extractPlan(imaginary) },
  };
}

/** I and Q that alternate in one file are a flat complex raster, which reads with no copy. */
export function simplifyLayout({ info, layout }: RasterPlan): Layout {
  if (layout.kind !== 'iq') return layout;
  const [first, second] = [layout.real.layout, layout.imaginary.layout];
  const isInterleaved =
    first.kind === 'raw' &&
    second.kind === 'raw' &&
    (['path', 'pixelStride', 'rowStride'] as const).every((key) => first[key] === second[key]) &&
    first.pixelStride === getBytesPerSample(info.sampleType) &&
    second.offset === first.offset + first.pixelStride / 2;
  return isInterleaved ? first : layout;
}

/** A map transform is dropped: the image is in radar geometry, and must not count as geocoded. */
function moveGridNodes(
  geolocation: Geolocation | undefined,
  movePixel: (row: number, column: number) => Pick<GroundPoint, 'row' | 'column'>,
): Geolocation | undefined {
  if (geolocation?.kind !== 'grid') return undefined;
  const { rows, columns, latitudes, longitudes } = geolocation;
  return createGridGeolocation(
    latitudes.map((latitude, index) => ({
      ...movePixel(rows[Math.floor(index / columns.length)], columns[index % columns.length]),
      latitude,
      longitude: longitudes[index],
    })),
  );
}

export function planFlippedImage(source: RasterPlan, reversal: AxisReversal): RasterPlan {
  const { reversesRows, reversesColumns } = reversal;
  const layout = simplifyLayout(source);
  const { height, width } = source.info;
  const geolocation = moveGridNodes(source.info.geolocation, (row, column) => ({
    row: reversesRows ? height - 1 - row : row,
    column: reversesColumns ? width - 1 - column : column,
  }));
  const info = { ...source.info, geolocation };
  if (!reversesRows && !reversesColumns) return { info, layout };
  if (reversesColumns || layout.kind !== 'raw')
    return { info, layout: { kind: 'flipped', source: extractPlan(source), ...reversal } };
  const offset = layout.offset + (height - 1) * layout.rowStride;
  return { info, layout: { ...layout, offset, rowStride: -layout.rowStride } };
}

/** A row of a transposed file has one sample in each stored row, so many rows are read together. */
const TRANSPOSED_BLOCK_ROWS = 2048;

/** Row `n` is column `n` of `source`, counted from the last column if `reversesColumns`. */
export function planTransposedImage(source: RasterPlan, reversesColumns: boolean): RasterPlan {
  const { height, width, block, geolocation } = source.info;
  return {
    info: {
      ...source.info,
      width: height,
      height: width,
      block: block
        ? pair(block.range, block.azimuth)
        : pair(Math.min(width, TRANSPOSED_BLOCK_ROWS), 1),
      geolocation: moveGridNodes(geolocation, (row, column) => ({
        row: reversesColumns ? width - 1 - column : column,
        column: row,
      })),
    },
    layout: { kind: 'transposed', source, reversesColumns },
  };
}
