// Reads a multilooked overview of a raster from a subset of its lines.

import type { AxisPair } from '../../core/axes';
import type { Plane } from '../../core/plane';
import type { Rect } from '../../core/rect';
import type { Raster, RasterInfo } from '../../model/raster';
import { getBytesPerSample, SAMPLE_TYPES } from '../../model/sample-type';
import { readPixels } from './decode';

/** Enough looks to reduce speckle. They are taken along range first, where they cost no more reads. */
const LOOKS = 16;
const MAX_RANGE_LOOKS = 32;
const MAX_READ_BYTES = 16e6;
/** Reading through a gap this short is cheaper than starting another read. */
const GAP_BYTES = 32e3;
const READS_IN_FLIGHT = 4;

/** The lines that go into one row of the overview. */
interface LineRange {
  readonly row: number;
  readonly first: number;
  readonly count: number;
}

interface PlannedRead {
  readonly rect: Rect;
  readonly lines: readonly LineRange[];
}

function planLines(rect: Rect, step: AxisPair): LineRange[] {
  const looks = Math.ceil(LOOKS / step.range);
  return Array.from({ length: Math.ceil(rect.height / step.azimuth) }, (_, row) => {
    const available = Math.min(step.azimuth, rect.height - row * step.azimuth);
    const count = Math.min(looks, available);
    return { row, first: rect.row + row * step.azimuth + ((available - count) >> 1), count };
  });
}

/** Joins lines that lie close together or in one compressed block, which is then decoded once. */
function planReads(info: RasterInfo, rect: Rect, step: AxisPair): PlannedRead[] {
  const sampleBytes = getBytesPerSample(info.sampleType);
  const lineBytes = info.width * sampleBytes;
  const getBlockRow = (line: number) => Math.floor(line / (info.block?.azimuth ?? 1));
  const groups: LineRange[][] = [];
  for (const lines of planLines(rect, step)) {
    const group = groups.at(-1) ?? [];
    const last = group.at(-1);
    const end = last ? last.first + last.count : -Infinity;
    const isNear =
      (lines.first - end) * lineBytes <= GAP_BYTES &&
      (end - group[0].first) * rect.width * sampleBytes < MAX_READ_BYTES / 2;
    if (isNear || getBlockRow(end - 1) === getBlockRow(lines.first)) group.push(lines);
    else groups.push([lines]);
  }
  return groups.flatMap((lines) => {
    const [{ first }, last] = [lines[0], lines[lines.length - 1]];
    const height = last.first + last.count - first;
    const unit = step.range * Math.ceil((info.block?.range ?? 1) / step.range);
    const span = unit * Math.max(1, Math.floor(MAX_READ_BYTES / (height * unit * sampleBytes)));
    return Array.from({ length: Math.ceil(rect.width / span) }, (_, part) => {
      const width = Math.min(span, rect.width - part * span);
      return { rect: { row: first, column: rect.column + part * span, height, width }, lines };
    });
  });
}

/** The mean power, or mean value, of the samples that are present. */
function computeMean(samples: Float32Array, info: RasterInfo, area: Rect, stride: number): number {
  const { isComplex } = SAMPLE_TYPES[info.sampleType];
  const noData = Math.fround(info.noData ?? NaN);
  let sum = 0;
  let count = 0;
  for (let row = area.row; row < area.row + area.height; row++) {
    const start = row * stride + area.column;
    for (let index = start; index < start + area.width; index++) {
      const real = samples[isComplex ? 2 * index : index];
      const value = isComplex ? real ** 2 + samples[2 * index + 1] ** 2 : real;
      const isNoData = real === noData && (!isComplex || samples[2 * index + 1] === 0);
      if (!Number.isFinite(value) || isNoData || (isComplex && value === 0)) continue;
      sum += value;
      count++;
    }
  }
  return isComplex ? 10 * Math.log10(sum / count) : sum / count;
}

/**
 * One value for each `step` of `rect`, from as few lines as suppress speckle: power in dB for
 * complex images, the stored value for real ones, and NaN where there are no data.
 */
export async function readOverview(
  raster: Raster,
  rect: Rect,
  step: AxisPair,
  signal?: AbortSignal,
): Promise<Plane> {
  const width = Math.ceil(rect.width / step.range);
  const height = Math.ceil(rect.height / step.azimuth);
  const values = new Float32Array(width * height);
  const reads = planReads(raster.info, rect, step).values();

  async function processReads(): Promise<void> {
    for (const read of reads) {
      signal?.throwIfAborted();
      const samples = await readPixels(raster, read.rect, signal);
      const firstCell = (read.rect.column - rect.column) / step.range;
      for (const { row, first, count } of read.lines) {
        let cell = row * width + firstCell;
        for (let from = 0; from < read.rect.width; from += step.range) {
          const available = Math.min(step.range, read.rect.width - from);
          const looks = Math.min(MAX_RANGE_LOOKS, available);
          const column = from + ((available - looks) >> 1);
          const area = { row: first - read.rect.row, column, height: count, width: looks };
          values[cell++] = computeMean(samples, raster.info, area, read.rect.width);
        }
      }
    }
  }

  await Promise.all(Array.from({ length: READS_IN_FLIGHT }, processReads));
  return { height, width, values };
}
