import { pair } from '../../../core/axes';
import type { Recorder, Scratch } from '../../../gpu/recorder';
import type { Chip } from '../../inspection';
import type { DescribeWindow } from '../method';
import type { Params } from '../../../model/parameter-table';
import { getSurfaceOversampling } from '../../../model/parameters';
import type { Chunk } from '../../stages/chunks';
import { extractSurface } from '../../stages/surfaces';
import { CHIP_STATISTICS_BYTES } from './chips';
import { VIEW_SIDE, getViewStride, type AmpcorBatch } from './peaks';

/** The buffers that hold the `ChipStatistics` of a chunk. */
export type ChunkStatistics = Chunk & Readonly<Record<'reference' | 'secondary', Scratch>>;

function derampChip(
  chip: Omit<Chip, 'deramped'>,
  { deramp }: Params,
  [rangeStep, azimuthStep]: Float32Array,
) {
  const samples = chip.stored.slice();
  if (!chip.isComplex || deramp === 'none') return samples;
  for (let offset = 0; offset < samples.length; offset += 2) {
    const [real, imaginary] = [samples[offset], samples[offset + 1]];
    const turns =
      rangeStep * ((offset / 2) % chip.width) + azimuthStep * Math.floor(offset / 2 / chip.width);
    const phase = deramp === 'linear' ? Math.atan2(imaginary, real) - 2 * Math.PI * turns : 0;
    const magnitude = Math.sqrt(real * real + imaginary * imaginary);
    samples[offset] = magnitude * Math.cos(phase);
    samples[offset + 1] = magnitude * Math.sin(phase);
  }
  return samples;
}

export function readIntermediates(
  recorder: Recorder,
  batch: AmpcorBatch,
  wholePixelSurfaces: Scratch,
  chunks: readonly ChunkStatistics[],
): DescribeWindow {
  const { params, windowCount } = batch;
  const [surfaces, views, results] = [wholePixelSurfaces, batch.views, batch.results].map(
    (buffer) => recorder.read(buffer),
  );
  const chipStatistics = chunks.map(({ first, reference, secondary }) => ({
    first,
    reference: recorder.read(reference),
    secondary: recorder.read(secondary),
  }));
  const stepPx = getViewStride(params) / (params.rawOversampling * getSurfaceOversampling(params));
  return (index) => {
    const getFirstOffset = (band: number) =>
      results.floats()[band * windowCount + index] - (VIEW_SIDE >> 1) * stepPx;
    const values = views.floats().slice(index * VIEW_SIDE ** 2, (index + 1) * VIEW_SIDE ** 2);
    const chunk = chipStatistics.findLast(({ first }) => first <= index)!;
    return {
      surface: extractSurface(surfaces.floats(), index, params.search),
      zoom: {
        height: VIEW_SIDE,
        width: VIEW_SIDE,
        values,
        first: pair(getFirstOffset(0), getFirstOffset(1)),
        stepPx,
      },
      deramp: (image, _, chip) =>
        derampChip(
          chip,
          params,
          new Float32Array(chunk[image].bytes, (index - chunk.first) * CHIP_STATISTICS_BYTES, 2),
        ),
    };
  };
}
