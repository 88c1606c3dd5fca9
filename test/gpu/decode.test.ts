import { expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { parseParams } from '../../src/model/parameters';
import { encodeComponents } from '../../src/io/rasters/decode';
import { memoryRaster } from '../../src/io/rasters/memory-raster';
import {
  COMPONENT_BYTES,
  SAMPLE_TYPES,
  type Component,
  type SampleType,
} from '../../src/model/sample-type';
import { getTestEngine } from '../support/gpu';
import { createRandom } from '../../src/core/random';

const [HEIGHT, WIDTH] = [9, 11];

type Write = (view: DataView, offset: number, value: number, isLittle: boolean) => void;

/** How to store each component, and the range of values to try. */
const COMPONENTS: Record<Component, [Write, number, number]> = {
  uint8: [(view, offset, value) => view.setUint8(offset, value), 0, 255],
  int8: [(view, offset, value) => view.setInt8(offset, value), -128, 127],
  uint16: [(view, ...rest) => view.setUint16(...rest), 0, 65535],
  int16: [(view, ...rest) => view.setInt16(...rest), -32768, 32767],
  float16: [(view, ...rest) => view.setFloat16(...rest), -2047, 2047],
  uint32: [(view, ...rest) => view.setUint32(...rest), 0, 4e9],
  int32: [(view, ...rest) => view.setInt32(...rest), -2e9, 2e9],
  float32: [(view, ...rest) => view.setFloat32(...rest), -1e6, 1e6],
  float64: [(view, ...rest) => view.setFloat64(...rest), -1e12, 1e12],
};

const types = Object.keys(SAMPLE_TYPES) as SampleType[];

test.each(
  types.flatMap((type) => (['little', 'big'] as const).map((order) => [type, order] as const)),
)('the GPU decodes %s, %s-endian', async (sampleType, byteOrder) => {
  const { component, isComplex } = SAMPLE_TYPES[sampleType];
  const [write, minValue, maxValue] = COMPONENTS[component];
  const random = createRandom(4);
  const values = Array.from(
    { length: HEIGHT * WIDTH * (isComplex ? 2 : 1) },
    () => Math.round(minValue + (maxValue - minValue) * random()) || 1,
  );
  const view = new DataView(new ArrayBuffer(values.length * COMPONENT_BYTES[component]));
  values.forEach((value, index) =>
    write(view, index * COMPONENT_BYTES[component], value, byteOrder === 'little'),
  );
  const raster = memoryRaster({ height: HEIGHT, width: WIDTH, sampleType, byteOrder }, view);

  // The search area is the whole image.
  const params = parseParams({
    method: 'precise',
    window: pair(HEIGHT - 2, WIDTH - 2),
    search: pair(1),
    rawOversampling: 1,
  });
  const [{ detail }] = await (
    await getTestEngine()
  ).inspect({
    images: { reference: raster, secondary: raster },
    params,
    layout: { kind: 'points', window: params.window, origins: [pair(1)] },
    gross: pair(0),
  });
  const decoded = detail!.secondary.stored.filter((_, offset) => isComplex || offset % 2 === 0);
  values.forEach((value, index) => expect(decoded[index] / value).toBeCloseTo(1, 6));
});

test.each(['CFloat16', 'CFloat32', 'CFloat64'] as const)(
  'NaN, infinity and outliers in %s decode to finite values',
  async (sampleType) => {
    const random = createRandom(4);
    const values = Array.from({ length: 2 * HEIGHT * WIDTH }, () => random() - 0.5);
    values.splice(40, 8, NaN, 1, 1, Infinity, -Infinity, NaN, 1e29, -1e29);
    const raster = memoryRaster(
      { height: HEIGHT, width: WIDTH, sampleType },
      encodeComponents(values, { sampleType, byteOrder: 'little' }),
    );
    const params = parseParams({
      method: 'precise',
      window: pair(HEIGHT - 2, WIDTH - 2),
      search: pair(1),
      rawOversampling: 1,
    });
    const [{ detail }] = await (
      await getTestEngine()
    ).inspect({
      images: { reference: raster, secondary: raster },
      params,
      layout: { kind: 'points', window: params.window, origins: [pair(1)] },
      gross: pair(0),
    });
    expect(detail!.secondary.stored.every((value) => Math.abs(value) <= 1e9)).toBe(true);
    expect(detail!.surface.values.every(Number.isFinite)).toBe(true);
  },
);
