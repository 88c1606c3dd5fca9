import { InputError } from '../../core/errors';
import { interpolateGrid } from '../../core/interpolate';
import { windowCentre, windowCount, type WindowLayout } from '../../model/window-grid';
import {
  listCentres,
  forEachCentre,
  findNearestNode,
  type OffsetGrid,
} from '../../model/offset-grid';
import { GROSS_FILE_FORMAT } from '../../model/gross-source';

export function checkGrossFile(
  { name, offsets }: { readonly name: string; readonly offsets: Int32Array },
  layout: WindowLayout,
): void {
  const count = windowCount(layout);
  if (offsets.length === 2 * count) return;
  const windows =
    layout.kind === 'grid'
      ? `${layout.count.azimuth} × ${layout.count.range} = ${count} windows`
      : `${count} points`;
  throw new InputError(
    `${name} holds ${offsets.byteLength} bytes (${offsets.length / 2} pairs), but ${windows} need ` +
      `${8 * count} bytes: ${GROSS_FILE_FORMAT}. Use the window, search, skip and region that the file was made for.`,
  );
}

/** Each window of `layout` takes the offset of the nearest window of `own`, which the file is for. */
export function expandGrossFile(
  offsets: Int32Array,
  own: WindowLayout,
  layout: WindowLayout,
): Int32Array {
  if (JSON.stringify(own) === JSON.stringify(layout)) return offsets.slice();
  const gross = new Int32Array(2 * windowCount(layout));
  const take = (index: number, from: number) =>
    gross.set(offsets.subarray(2 * from, 2 * from + 2), 2 * index);
  if (own.kind === 'grid') {
    const nodes = listCentres(own);
    forEachCentre(layout, nodes, (index, row, column) =>
      take(index, findNearestNode(nodes, row, column)),
    );
    return gross;
  }
  const centres = own.origins.map((_, index) => windowCentre(own, index));
  for (let index = 0; index < windowCount(layout); index++) {
    const { azimuth, range } = windowCentre(layout, index);
    const distances = centres.map((centre) =>
      Math.hypot(centre.azimuth - azimuth, centre.range - range),
    );
    take(index, distances.indexOf(distances.reduce((a, b) => Math.min(a, b))));
  }
  return gross;
}

/** The grid's offsets at the window centres, to the nearest pixel. */
export function sampleGrossGrid(grid: OffsetGrid, layout: WindowLayout): Int32Array {
  const gross = new Int32Array(2 * windowCount(layout));
  const width = grid.columns.length;
  forEachCentre(layout, grid, (index, row, column) => {
    gross[2 * index] = Math.round(interpolateGrid(grid.azimuth, width, row, column));
    gross[2 * index + 1] = Math.round(interpolateGrid(grid.range, width, row, column));
  });
  return gross;
}
