// A mask is given on the reference. In the secondary it lies where the gross offsets move it.
import { pair, addPairs, subtractPairs, roundPair, AXES, type AxisPair, ZERO } from '../core/axes';
import { createUniformNodes } from '../core/interpolate';
import { intersectRects, snapOutward, createRect, moveRect } from '../core/rect';
import type { PairMasks, SampleMask } from '../engine/masking';
import { computeCoordinateShift } from '../geometry/alignment';
import type { OffsetGrid } from '../model/offset-grid';
import { rasterizeMask, type MaskPart } from '../model/pixel-mask';
import { getSize, type ImagePair, type RasterInfo } from '../model/raster';
import { createPoints, getGrossBand, type WindowLayout } from '../model/window-grid';
import { findNearestOffset } from './gross/offset-search';

/** The side of the blocks of the secondary in which the mask has one shift. */
const BLOCK_SIZE = 128;
const LATTICE_NODE_COUNT = 32;

export interface PlannedMask {
  readonly parts: readonly MaskPart[];
  /** The gross offsets as a function of position, so that no result depends on the other windows. */
  readonly gross: AxisPair | OffsetGrid;
}

function listLatticeNodes({ height, width }: RasterInfo): number[][] {
  return [height, width].map((length) =>
    createUniformNodes(
      length / LATTICE_NODE_COUNT / 2,
      length / LATTICE_NODE_COUNT,
      LATTICE_NODE_COUNT,
    ),
  );
}

export function planLattice(info: RasterInfo): WindowLayout {
  const [rows, columns] = listLatticeNodes(info);
  return createPoints(
    rows.flatMap((row) => columns.map((column) => pair(row, column))),
    pair(1),
  );
}

/** Samples gross offsets that are defined for windows on a lattice that is fixed to the image. */
export function sampleOnLattice(
  info: RasterInfo,
  getGross: (layout: WindowLayout) => Int32Array,
): OffsetGrid {
  const [rows, columns] = listLatticeNodes(info);
  const gross = getGross(planLattice(info));
  const [azimuth, range] = AXES.map((axis) => getGrossBand(gross, axis, gross.length / 2));
  return { rows, columns, azimuth, range };
}

/** The masks before any gross offset is known. */
export function createInitialMasks(
  { reference, secondary }: ImagePair,
  parts: readonly MaskPart[] = [],
) {
  if (parts.length === 0) return undefined;
  const alignment = roundPair(computeCoordinateShift(reference.info, secondary.info));
  return createPairMasks({ parts, gross: ZERO }, reference.info, alignment);
}

/** `alignment` is the whole-pixel shift between the images' own pixel indices. */
export function createPairMasks(
  { parts, gross }: PlannedMask,
  referenceInfo: RasterInfo,
  alignment: AxisPair,
): PairMasks {
  const reference = rasterizeMask(parts, getSize(referenceInfo));
  const getShift = (position: AxisPair) => {
    const offset = 'rows' in gross ? roundPair(findNearestOffset(gross, position)) : gross;
    return addPairs(offset, alignment);
  };
  /** The shift of the ground that arrives at `position` of the secondary. */
  const findShift = (position: AxisPair) => {
    const moveBack = (shift: AxisPair) => subtractPairs(position, shift);
    return getShift(moveBack(getShift(moveBack(alignment))));
  };
  const forEachSpan: SampleMask['forEachSpan'] = (rect, visit) => {
    const blocks = snapOutward(rect, pair(BLOCK_SIZE));
    for (let top = blocks.row; top < blocks.row + blocks.height; top += BLOCK_SIZE) {
      for (let left = blocks.column; left < blocks.column + blocks.width; left += BLOCK_SIZE) {
        const part = intersectRects(rect, createRect(pair(top, left), pair(BLOCK_SIZE)))!;
        const shift = findShift(pair(top + BLOCK_SIZE / 2, left + BLOCK_SIZE / 2));
        reference.forEachSpan(moveRect(part, shift, -1), (row, start, end) =>
          visit(row + shift.azimuth, start + shift.range, end + shift.range),
        );
      }
    }
  };
  return { reference, secondary: { forEachSpan } };
}
