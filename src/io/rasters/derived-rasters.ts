// Rasters computed from other rasters: I and Q, amplitude and phase, transposed and baseband.

import { waitForAll } from '../../core/async';
import type { Rect } from '../../core/rect';
import {
  planFastestRead,
  planRowMajorRead,
  type Raster,
  type RasterInfo,
} from '../../model/raster';
import { getBytesPerSample } from '../../model/sample-type';
import {
  createDataView,
  readPixels,
  decodeFloat32,
  encodeComponents,
  readPixels64,
  readSamples,
} from './decode';
import {
  type FileRaster,
  copySamples,
  createPartView,
  forEachStrip,
  viewWords,
} from './sample-views';
import type { AxisReversal, PolarLayout } from '../datasets/descriptor';

/** One pass over the target, where copying each part in turn would take two. */
function interleaveWords(parts: Uint8Array, into: Uint8Array): void {
  const words = new Int32Array(parts.buffer, parts.byteOffset, parts.length / 4);
  const target = createDataView(into);
  const count = words.length / 2;
  for (let index = 0; index < count; index++) {
    target.setInt32(8 * index, words[index], true);
    target.setInt32(8 * index + 4, words[count + index], true);
  }
}

/** `interleaveWords` for parts of two bytes, two samples at a time. */
function interleaveHalfWords(parts: Uint8Array, into: Uint8Array): void {
  const words = new Int32Array(parts.buffer, parts.byteOffset, parts.length / 4);
  const target = createDataView(into);
  const count = words.length / 2;
  for (let index = 0; index < count; index++) {
    const real = words[index];
    const imaginary = words[count + index];
    target.setInt32(8 * index, (real & 0xffff) | (imaginary << 16), true);
    target.setInt32(8 * index + 4, (real >>> 16) | (imaginary & ~0xffff), true);
  }
}

/** A complex image whose real and imaginary parts are two images of one type. */
export function createIqRaster(info: RasterInfo, real: Raster, imaginary: Raster): FileRaster {
  const pixelBytes = getBytesPerSample(info.sampleType);
  const sampleBytes = pixelBytes / 2;
  return {
    info,
    planStoredRead(rect) {
      const stored = [real, imaginary].map((part) => planFastestRead(part, rect));
      const hasOneOrder = JSON.stringify(stored[0].order) === JSON.stringify(stored[1].order);
      const parts = hasOneOrder
        ? stored
        : [real, imaginary].map((part) => planRowMajorRead(part, rect));
      const partBytes = rect.height * rect.width * sampleBytes;
      return {
        order: { ...parts[0].order, isPlanar: true },
        read: (into) =>
          waitForAll(parts.map((part, index) => part.read(into.subarray(index * partBytes)))),
      };
    },
    read: (rect, into, signal, pitch = rect.width) =>
      forEachStrip(rect, pixelBytes, async (strip, scratch) => {
        const parts = [
          scratch.subarray(0, scratch.length / 2),
          scratch.subarray(scratch.length / 2),
        ];
        await waitForAll([
          real.read(strip, parts[0], signal),
          imaginary.read(strip, parts[1], signal),
        ]);
        const to = createPartView(into, { ...rect, width: pitch }, strip, pixelBytes);
        if (sampleBytes === 4 && pitch === rect.width)
          return interleaveWords(scratch, into.subarray(to.offset));
        if (sampleBytes === 2 && pitch === rect.width && scratch.length % 8 === 0)
          return interleaveHalfWords(scratch, into.subarray(to.offset));
        for (const [index, part] of parts.entries()) {
          const offset = to.offset + index * sampleBytes;
          copySamples(
            createPartView(part, strip, strip, sampleBytes),
            { ...to, offset },
            { ...strip, sampleBytes },
          );
        }
      }),
  };
}

const SAMPLE_BYTES = 8;

/** A little-endian CFloat32 image from amplitude and phase. It is zero where amplitude is no-data. */
export function createPolarRaster(
  info: RasterInfo,
  { amplitudeScaling, amplitudeExponent, phaseScaling }: PolarLayout,
  amplitude: Raster,
  phase: Raster,
): FileRaster {
  const noData = Math.fround(amplitude.info.noData ?? Number.NaN);
  return {
    info,
    read: (rect, into, signal, pitch = rect.width) =>
      forEachStrip(rect, SAMPLE_BYTES, async (strip, scratch) => {
        const reads = [amplitude, phase].map((raster) => readPixels(raster, strip, signal));
        await waitForAll(reads);
        const [amplitudes, phases] = await Promise.all(reads);
        const samples = new Float32Array(scratch.buffer, scratch.byteOffset, 2 * phases.length);
        for (let index = 0; index < phases.length; index++) {
          const scaled = amplitudes[index] * amplitudeScaling.scale + amplitudeScaling.offset;
          const magnitude = amplitudes[index] === noData ? 0 : scaled ** amplitudeExponent;
          const radians = magnitude && phases[index] * phaseScaling.scale + phaseScaling.offset;
          samples[2 * index] = magnitude * Math.cos(radians);
          samples[2 * index + 1] = magnitude * Math.sin(radians);
        }
        copySamples(
          createPartView(scratch, strip, strip, SAMPLE_BYTES),
          createPartView(into, { ...rect, width: pitch }, strip, SAMPLE_BYTES),
          { ...strip, sampleBytes: SAMPLE_BYTES },
        );
      }),
  };
}

/** Padding for rows in scratch memory. Rows a power of two apart would evict each other from the CPU's cache. */
const PADDING_SAMPLES = 16;

/** Row `n` is column `n` of `source`, counted from the last column if `reversesColumns`. */
export function createTransposedRaster(
  info: RasterInfo,
  source: FileRaster,
  reversesColumns: boolean,
): FileRaster {
  const sampleBytes = getBytesPerSample(info.sampleType);
  const toSourceRect = ({ row, column, height, width }: Rect): Rect => ({
    row: column,
    column: reversesColumns ? info.height - row - height : row,
    height: width,
    width: height,
  });
  return {
    info,
    planStoredRead(rect) {
      const stored = planFastestRead(source, toSourceRect(rect));
      const order = {
        ...stored.order,
        reversesRows: reversesColumns !== stored.order.reversesColumns,
        reversesColumns: stored.order.reversesRows,
        isTransposed: !stored.order.isTransposed,
      };
      return { ...stored, order };
    },
    read(rect, into, signal, pitch = rect.width) {
      const sourcePitch = rect.height + PADDING_SAMPLES;
      const paddedRect = { ...toSourceRect(rect), width: sourcePitch };
      return forEachStrip(paddedRect, sampleBytes, async (strip, scratch) => {
        await source.read({ ...strip, width: rect.height }, scratch, signal, sourcePitch);
        copySamples(
          {
            bytes: scratch,
            offset: reversesColumns ? (rect.height - 1) * sampleBytes : 0,
            pixelStride: sourcePitch * sampleBytes,
            rowStride: reversesColumns ? -sampleBytes : sampleBytes,
          },
          {
            bytes: into,
            offset: (strip.row - paddedRect.row) * sampleBytes,
            pixelStride: sampleBytes,
            rowStride: pitch * sampleBytes,
          },
          { height: rect.height, width: strip.height, sampleBytes },
        );
      });
    },
  };
}

/** `source` with the order of its rows, its columns or both reversed. */
export function createFlippedRaster(
  info: RasterInfo,
  source: Raster,
  { reversesRows, reversesColumns }: AxisReversal,
): FileRaster {
  const sampleBytes = getBytesPerSample(info.sampleType);
  const toSourceRect = (rect: Rect): Rect => ({
    ...rect,
    row: reversesRows ? info.height - rect.row - rect.height : rect.row,
    column: reversesColumns ? info.width - rect.column - rect.width : rect.column,
  });
  return {
    info,
    planStoredRead(rect) {
      const stored = planFastestRead(source, toSourceRect(rect));
      const order = {
        ...stored.order,
        reversesRows: reversesRows !== stored.order.reversesRows,
        reversesColumns: reversesColumns !== stored.order.reversesColumns,
      };
      return { ...stored, order };
    },
    read: (rect, into, signal, pitch = rect.width) =>
      forEachStrip(rect, sampleBytes, async (strip, scratch) => {
        const { height, width } = strip;
        await source.read(toSourceRect(strip), scratch, signal);
        // The built-in reversal is several times as fast as a copy with a negative stride.
        const isReversed = reversesColumns && sampleBytes <= 8;
        if (isReversed)
          viewWords(scratch.buffer, sampleBytes)
            .subarray(0, height * width)
            .reverse();
        const [rowStep, columnStep] = [reversesRows, reversesColumns].map((reverses) =>
          reverses === isReversed ? 1 : -1,
        );
        copySamples(
          {
            bytes: scratch,
            offset:
              ((rowStep < 0 ? (height - 1) * width : 0) + (columnStep < 0 ? width - 1 : 0)) *
              sampleBytes,
            pixelStride: columnStep * sampleBytes,
            rowStride: rowStep * width * sampleBytes,
          },
          createPartView(into, { ...rect, width: pitch }, strip, sampleBytes),
          { ...strip, sampleBytes },
        );
      }),
  };
}

const CODE_COUNT = 256;

/**
 * A little-endian CFloat32 image from `codes`, whose samples are two bytes: an index into
 * `amplitudes`, and the phase in 256ths of a cycle.
 */
export function createPolarCodeRaster(
  info: RasterInfo,
  codes: Raster,
  amplitudes: readonly number[],
): FileRaster {
  const table = new Float32Array(2 * CODE_COUNT ** 2);
  for (let code = 0; 2 * code < table.length; code++) {
    const radians = (2 * Math.PI * Math.floor(code / CODE_COUNT)) / CODE_COUNT;
    table[2 * code] = amplitudes[code % CODE_COUNT] * Math.cos(radians);
    table[2 * code + 1] = amplitudes[code % CODE_COUNT] * Math.sin(radians);
  }
  const samples = new BigInt64Array(table.buffer);
  const lookUpRow = (stored: Uint16Array, target: DataView, offset: number) => {
    for (let index = 0; index < stored.length; index++)
      target.setBigInt64(offset + SAMPLE_BYTES * index, samples[stored[index]], true);
  };
  return {
    info,
    read: (rect, into, signal, pitch = rect.width) =>
      forEachStrip(rect, 2, async (strip, scratch) => {
        await codes.read(strip, scratch, signal);
        const { width } = strip;
        const to = createPartView(into, { ...rect, width: pitch }, strip, SAMPLE_BYTES);
        const target = createDataView(into);
        for (let row = 0; row < strip.height; row++) {
          const stored = new Uint16Array(scratch.buffer, 2 * row * width, width);
          lookUpRow(stored, target, to.offset + row * to.rowStride);
        }
      }),
  };
}

/** Bounds the memory that decoded phase layers take. */
const MAX_STRIP_PIXELS = 2 ** 20;

/**
 * Multiplies the complex floating-point samples of `raster` by exp(-i × the sum of `phaseLayers`),
 * in radians. A sample whose phase is NaN becomes NaN, and so counts as missing.
 */
export function createBasebandReader(
  raster: Raster,
  phaseLayers: readonly Raster[],
): Raster['read'] {
  const { info } = raster;
  return async (rect, into, signal) => {
    const stripHeight = Math.ceil(MAX_STRIP_PIXELS / rect.width);
    const rowBytes = rect.width * getBytesPerSample(info.sampleType);
    for (let top = 0; top < rect.height; top += stripHeight) {
      const height = Math.min(stripHeight, rect.height - top);
      const strip = { ...rect, row: rect.row + top, height };
      const [stored, phases] = await Promise.all([
        readSamples(raster, strip, signal),
        Promise.all(phaseLayers.map((layer) => readPixels64(layer, strip, signal))),
      ]);
      const samples = decodeFloat32(stored, info);
      for (let pixel = 0; 2 * pixel < samples.length; pixel++) {
        let phase = 0;
        for (const layer of phases) phase += layer[pixel];
        const cos = Math.cos(phase);
        const sin = Math.sin(phase);
        const real = samples[2 * pixel];
        const imaginary = samples[2 * pixel + 1];
        samples[2 * pixel] = real * cos + imaginary * sin;
        samples[2 * pixel + 1] = imaginary * cos - real * sin;
      }
      into.set(encodeComponents(samples, info), top * rowBytes);
    }
  };
}
