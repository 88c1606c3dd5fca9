import { describe, expect, it } from 'vitest';
import { pair } from '../../src/core/axes';
import { createRect } from '../../src/core/rect';
import { getAliasingWarning, isAliased } from '../../src/engine/band-limit';
import { PixelMaskBuilder } from '../../src/model/pixel-mask';
import type { RasterInfo } from '../../src/model/raster';
import { createRasters } from '../../src/simulate/rasters';
import { simulatePair, type Scene } from '../../src/simulate/simulate';
import { simulateFlattenedPair } from '../support/flattened';
import { memoryRaster } from '../../src/io/rasters/memory-raster';

const size = pair(256, 512);
const TOPS = { dopplerRate: 0.0072, bandwidth: pair(0.67, 0.88) };

describe('detecting samples that are not band-limited', () => {
  it.each<[string, Partial<Scene>]>([
    ['speckle', {}],
    ['a carrier', { carrier: pair(0.35, -0.2) }],
    ['a full band', { bandwidth: pair(1) }],
    ['a full range band under texture', { bandwidth: pair(0.8, 1), texture: 0.7 }],
    ['strong texture', { texture: 1.5 }],
    ['TOPS', TOPS],
    ['a narrow-band mosaic', { ...TOPS, burstLines: 100, bandwidth: pair(0.5) }],
    ['zero fill', { brightness: () => 0 }],
  ])('accepts an SLC with %s', async (_, scene) => {
    expect(
      await getAliasingWarning(createRasters(simulatePair({ size, ...scene })), 'precise'),
    ).toBe(undefined);
  });

  it.each<[string, Partial<Scene>]>([
    ["OPERA's bands", {}],
    ['texture', { texture: 0.7 }],
    ['wide bands', { bandwidth: pair(0.8) }],
    ['wide bands and texture', { bandwidth: pair(0.8), texture: 0.4 }],
  ])('flags a flattened image with %s', async (_, scene) => {
    const images = createRasters(simulateFlattenedPair({ size, ...scene }));
    expect(await getAliasingWarning(images, 'precise')).toMatch(
      /the reference and the secondary are not band-limited/,
    );
  });

  it('accepts small images, in which one patch decides, on 50 seeds', async () => {
    for (let seed = 1; seed <= 50; seed++) {
      const images = createRasters(simulatePair({ size: pair(200), seed, coherence: 0.8 }));
      expect(await getAliasingWarning(images, 'precise'), `seed ${seed}`).toBe(undefined);
    }
  });

  it('flags an image that is half NaN and a quarter band-limited', async () => {
    const flattened = simulateFlattenedPair({ size });
    const quarter = flattened.reference.length / 4;
    flattened.reference.set(simulatePair({ size }).reference.subarray(0, quarter));
    flattened.reference.fill(NaN, 2 * quarter + 2 * 20 * size.range);
    expect(await isAliased(createRasters(flattened).reference)).toBe(true);
  });

  const UTM = { kind: 'transform', crs: 'EPSG:32606', transform: [0, 5, 0, 0, 0, -10] } as const;
  const [sceneSize, hillSize, hillCorner] = [pair(512, 1024), pair(64, 96), pair(172, 572)];

  /** Level ground, and a hill that lies between the 5 x 5 patches. */
  function simulateHill(scene: Partial<Scene>) {
    const level = simulatePair({ size: sceneSize, ...scene });
    const hill = simulateFlattenedPair({ size: hillSize, ...scene }).reference;
    for (let row = 0; row < hillSize.azimuth; row++) {
      level.reference.set(
        hill.subarray(2 * row * hillSize.range, 2 * (row + 1) * hillSize.range),
        2 * ((hillCorner.azimuth + row) * sceneSize.range + hillCorner.range),
      );
    }
    return level;
  }

  it.each<[string, Partial<Scene>, Partial<RasterInfo>]>([
    ['geocoded', { bandwidth: pair(0.48, 0.8) }, { geolocation: UTM }],
    ['without coordinates', { bandwidth: pair(0.8), carrier: pair(0.1, -0.3), texture: 0.7 }, {}],
  ])('flags one hill in a flattened image %s, unless it is masked', async (_, scene, info) => {
    const { reference, secondary } = createRasters(simulateHill(scene), info);
    expect([await isAliased(reference), await isAliased(secondary)]).toEqual([true, false]);
    const mask = new PixelMaskBuilder(sceneSize, 'hill');
    mask.addPixels(createRect(hillCorner, hillSize), () => true);
    expect(await isAliased(reference, mask.build())).toBe(false);
  });

  it('ignores masked pixels, also in a part of each patch', async () => {
    const simulated = simulatePair({ size, bandwidth: pair(0.48, 0.8) });
    const { reference: noise } = simulateFlattenedPair({ size });
    const isMasked = (pixel: number) => pixel % 64 < 32;
    noise.forEach((value, index) => isMasked(index >> 1) && (simulated.reference[index] = value));
    const mask = new PixelMaskBuilder(size, 'stripes');
    mask.addPixels(createRect(pair(0), size), isMasked);
    const { reference } = createRasters(simulated);
    expect(await isAliased(reference)).toBe(true);
    expect(await isAliased(reference, mask.build())).toBe(false);
  });

  it.each([420, 1000])(
    'flags a small area of data at pixel %d of an empty image',
    async (start) => {
      const [side, dataSide] = [3000, 256];
      const { reference } = simulateFlattenedPair({ size: pair(dataSide) });
      const samples = new Float32Array(2 * side * side).fill(NaN);
      for (let row = 0; row < dataSide; row++) {
        const line = reference.subarray(2 * row * dataSide, 2 * (row + 1) * dataSide);
        samples.set(line, 2 * ((start + row) * side + start));
      }
      const raster = memoryRaster({ width: side, height: side, sampleType: 'CFloat32' }, samples);
      expect(await isAliased(raster)).toBe(true);
    },
  );
});
