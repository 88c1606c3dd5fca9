// Labels windows by the mask polygon that contains their centre.

import Flatbush from 'flatbush';
import { computeExtent } from '../core/statistics';
import { windowCentre, windowCount, type WindowLayout } from '../model/window-grid';
import { PixelMask } from '../model/pixel-mask';
import { computeCrossing, findLowerBound, forEachPolygonSpan, listEdges } from '../model/polygon';
import type { MaskPolygon, PolygonRole } from '../model/postprocess-options';

/** Labels of windows. Above 0, a label is one more than the index of a stable region. */
export const MaskClass = { unmarked: 0, moving: -1, excluded: -2 } as const;

/** Window centres in order of azimuth, with each one's index in the layout. */
interface SortedPoints {
  readonly indices: readonly number[];
  readonly azimuths: Float64Array;
  readonly ranges: Float64Array;
}

function sortPoints(layout: WindowLayout): SortedPoints {
  const centres = Array.from({ length: windowCount(layout) }, (_, index) =>
    windowCentre(layout, index),
  );
  const indices = [...centres.keys()].sort((a, b) => centres[a].azimuth - centres[b].azimuth);
  return {
    indices,
    azimuths: Float64Array.from(indices, (index) => centres[index].azimuth),
    ranges: Float64Array.from(indices, (index) => centres[index].range),
  };
}

/** The even-odd rule. Each edge visits only the points in the rows that it spans. */
function labelPoints(
  labels: Int16Array,
  points: SortedPoints,
  polygon: MaskPolygon,
  label: number,
) {
  const { indices, azimuths, ranges } = points;
  const { min, max } = computeExtent(polygon.rings.flat().map(({ azimuth }) => azimuth));
  const first = findLowerBound(azimuths, min);
  const parity = new Uint8Array(Math.max(0, findLowerBound(azimuths, max) - first));
  for (const [from, to] of listEdges(polygon.rings)) {
    const start = findLowerBound(azimuths, Math.min(from.azimuth, to.azimuth));
    const end = findLowerBound(azimuths, Math.max(from.azimuth, to.azimuth));
    for (let rank = start; rank < end; rank++) {
      if (computeCrossing(azimuths[rank], from, to) <= ranges[rank]) parity[rank - first] ^= 1;
    }
  }
  for (
    let position = parity.indexOf(1);
    position >= 0;
    position = parity.indexOf(1, position + 1)
  ) {
    labels[indices[first + position]] = label;
  }
}

function labelPixels(labels: Int16Array, layout: WindowLayout, mask: PixelMask, label: number) {
  for (let index = 0; index < labels.length; index++) {
    const { azimuth, range } = windowCentre(layout, index);
    if (mask.has(azimuth, range)) labels[index] = label;
  }
}

const ROLES_BY_PRIORITY: readonly PolygonRole[] = ['stable', 'moving', 'excluded'];

/** The `MaskClass` or stable polygon label at each window's centre. */
export function classifyWindows(
  layout: WindowLayout,
  polygons: readonly MaskPolygon[],
): Int16Array {
  const labels = new Int16Array(windowCount(layout));
  let points: SortedPoints | undefined;
  for (const role of ROLES_BY_PRIORITY) {
    polygons.forEach((polygon, index) => {
      if (polygon.role !== role) return;
      const label = role === 'stable' ? index + 1 : MaskClass[role];
      if (polygon.pixels)
        return labelPixels(labels, layout, PixelMask.decode(polygon.pixels), label);
      if (layout.kind === 'grid') {
        const width = layout.count.range;
        return forEachPolygonSpan(layout, polygon.rings, (row, start, end) =>
          labels.fill(label, row * width + start, row * width + end),
        );
      }
      points ??= sortPoints(layout);
      labelPoints(labels, points, polygon, label);
    });
  }
  return labels;
}

/** Gives every window labelled 0 the label of the nearest window that has one. */
export function propagateLabels(layout: WindowLayout, seeds: Int16Array): Int16Array {
  const labels = seeds.slice();
  const queue = new Uint32Array(labels.length);
  let length = 0;
  for (let index = 0; index < seeds.length; index++) if (seeds[index]) queue[length++] = index;
  if (length === 0) return labels;

  if (layout.kind === 'points') {
    const { origins } = layout;
    const seedIndex = new Flatbush(length);
    for (const index of queue.subarray(0, length))
      seedIndex.add(origins[index].range, origins[index].azimuth);
    seedIndex.finish();
    return labels.map((label, index) => {
      const { azimuth, range } = origins[index];
      return label || seeds[queue[seedIndex.neighbors(range, azimuth, 1)[0]]];
    });
  }

  const width = layout.count.range;
  const assignLabel = (index: number, label: number) => {
    if (labels[index] !== 0) return;
    labels[index] = label;
    queue[length++] = index;
  };
  for (let next = 0; next < length; next++) {
    const index = queue[next];
    if (index >= width) assignLabel(index - width, labels[index]);
    if (index + width < labels.length) assignLabel(index + width, labels[index]);
    if (index % width > 0) assignLabel(index - 1, labels[index]);
    if (index % width < width - 1) assignLabel(index + 1, labels[index]);
  }
  return labels;
}
