import { computeArea, pair } from '../../core/axes';
import { gatherWindows } from '../../gpu/windows';
import { IMAGE_ROLES } from '../../model/raster';
import { shiftDetail, type Chip, type Inspection } from '../inspection';
import { getChipSize, type WindowRow } from './placement';
import type { RecordedBatch } from './record-batch';

export type WindowDiagnostics = NonNullable<Inspection['detail']>;

/** Adds a preview's chips to its recording. Once that has run, the function gives each window's detail. */
export function readDiagnostics(
  { recorder, batch, describe }: RecordedBatch,
  rows: readonly WindowRow[],
): () => Map<number, WindowDiagnostics> {
  const { windows, windowCount: count, params } = batch;
  const windowOrigins = recorder.read(windows);
  const [reference, secondary] = IMAGE_ROLES.map((image, index) => {
    const size = getChipSize(image, params);
    const { samples: tile, size: tileSize, isComplex } = batch[image];
    const gathered = recorder.scratch('chips', count * computeArea(size) * 8);
    const origins = { buffer: windows, stride: IMAGE_ROLES.length, index };
    gatherWindows(recorder, { type: 'vec2f', tile, tileSize, size, origins, count, gathered });
    const chips = recorder.read(gathered);
    return (batchIndex: number): Chip => {
      const stored = chips
        .floats()
        .subarray(2 * batchIndex * computeArea(size), 2 * (batchIndex + 1) * computeArea(size));
      const chip = { height: size.azimuth, width: size.range, isComplex, stored };
      const [x, y] = new Int32Array(windowOrigins.bytes, 16 * batchIndex + 8 * index, 2);
      let deramped: Float32Array | undefined;
      return {
        ...chip,
        // Only the spectra need it, and a live preview should not wait for it.
        get deramped() {
          return (deramped ??= describe!(batchIndex).deramp(image, pair(y, x), chip));
        },
      };
    };
  });
  return () => {
    const details = new Map<number, WindowDiagnostics>();
    for (const { index, length, gross } of rows) {
      for (let column = 0; column < length; column++) {
        const batchIndex = details.size;
        const { surface, zoom, adaptation } = describe!(batchIndex);
        const chips = { reference: reference(batchIndex), secondary: secondary(batchIndex) };
        details.set(index + column, shiftDetail({ ...chips, surface, zoom, adaptation }, gross));
      }
    }
    return details;
  };
}
