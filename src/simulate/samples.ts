// Several workers share the simulation of a sample: they tabulate its rows, then make one image each.
import type { RasterInfo, ImageRole } from '../model/raster';
import { SAMPLES, type SampleName } from './sample-list';
import { simulateImage, tabulateRow, type SceneRow } from './simulate';

export function tabulateSampleRows(name: SampleName, rows: readonly number[]): SceneRow[] {
  return rows.map((row) => tabulateRow(SAMPLES[name].scene, row));
}

/** Packed complex float32 samples. A blob is shared between workers without a copy. */
export interface SampleImage {
  readonly info: RasterInfo;
  readonly blob: Blob;
}

/** The same as that image of `simulatePair`, bit for bit: stored work is found by its samples. */
export function simulateSampleImage(
  name: SampleName,
  slot: ImageRole,
  rows: readonly SceneRow[],
): SampleImage {
  const { scene, dates, info } = SAMPLES[name];
  return {
    info: {
      ...info,
      name: `${name}-${dates[slot].slice(0, 10)}.slc`,
      format: 'Simulated',
      height: scene.size.azimuth,
      width: scene.size.range,
      sampleType: 'CFloat32',
      byteOrder: 'little',
      date: dates[slot],
    },
    blob: new Blob([simulateImage(scene, slot, rows)]),
  };
}
