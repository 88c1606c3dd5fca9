// Applies a mask: to the samples of each tile, and to the status of each window.
import sampleLib from '../../shaders/lib/sample.wgsl?raw';
import maskSamplesSource from '../../shaders/stages/mask-samples.wgsl?raw';
import { computeArea } from '../core/axes';
import type { Recorder } from '../gpu/recorder';
import { ALL_BANDS, Status, type ResultBatch } from '../model/offset-field';
import type { PixelMask } from '../model/pixel-mask';
import { windowCentre, type WindowLayout } from '../model/window-grid';
import type { Tile } from './methods/method';
import { recordLevels } from './sample-cache/load-tile';
import type { TilePlan } from './sample-cache/tile-plan';

export type SampleMask = Pick<PixelMask, 'forEachSpan'>;

/** The masked pixels of each image, in that image's own pixel indices. */
export interface PairMasks {
  readonly reference: SampleMask & Pick<PixelMask, 'has'>;
  readonly secondary: SampleMask;
}

const THREADS = 64;

function setBits(bits: Uint32Array, start: number, end: number): void {
  const [first, last] = [start >>> 5, (end - 1) >>> 5];
  const [head, tail] = [-1 << (start & 31), -1 >>> (31 - ((end - 1) & 31))];
  bits[first] |= first === last ? head & tail : head;
  if (first < last) bits.fill(-1, first + 1, last)[last] |= tail;
}

/** Makes the masked samples of a decoded tile invalid, as if they were NaN in the file. */
export function recordMask(
  recorder: Recorder,
  tile: Tile,
  { size, slots }: TilePlan,
  mask: SampleMask,
): void {
  const wordCount = Math.ceil(computeArea(size) / 32);
  let bits: Uint32Array | undefined;
  for (const { rect, top } of slots) {
    mask.forEachSpan(rect, (row, start, end) => {
      const rowStart = (top + row - rect.row) * size.range - rect.column;
      setBits((bits ??= new Uint32Array(wordCount)), rowStart + start, rowStart + end);
    });
  }
  if (!bits) return;
  recorder.dispatch({
    kernel: {
      label: 'mask samples',
      sources: [sampleLib, maskSamplesSource],
      constants: { THREADS },
    },
    args: { wordCount },
    buffers: { bits: recorder.upload('mask', bits), samples: tile.samples },
    groups: Math.ceil(wordCount / THREADS),
    work: 0,
  });
  // Masked fill values must not set the scale of the remaining samples.
  recordLevels(recorder, tile);
}

/** Gives the windows whose centres are masked the status `masked`, in place. */
export function flagMaskedWindows(
  { runs, results }: ResultBatch,
  layout: WindowLayout,
  mask: PairMasks['reference'],
): void {
  const bands = ALL_BANDS.map((name) => results[name]).filter((band) => band !== undefined);
  for (let run = 0, batchIndex = 0; run < runs.length; run += 2) {
    for (let index = runs[run]; index < runs[run] + runs[run + 1]; index++, batchIndex++) {
      const { azimuth, range } = windowCentre(layout, index);
      if (!mask.has(azimuth, range)) continue;
      results.status[batchIndex] = Status.masked;
      results.onEdge[batchIndex] = 0;
      for (const band of bands) band[batchIndex] = NaN;
    }
  }
}
