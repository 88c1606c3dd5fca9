import { expect, it } from 'vitest';
import { pair } from '../../src/core/axes';
import { createSensorModel } from '../../src/geometry/sensor-model';
import { applyTerrain } from '../../src/geometry/terrain-model';
import { locateShapes } from '../../src/io/masks/locate-shapes';
import { readRasterMask } from '../../src/io/masks/raster-mask';
import { memoryRaster } from '../../src/io/rasters/memory-raster';
import { maskSchema } from '../../src/model/postprocess-options';
import { createConstantTerrain } from '../../src/model/terrain';
import { createOrbitImage } from '../support/orbit-scene';

it('locates a stored raster mask on terrain, also the part that lay off the image before', async () => {
  const image = { ...createOrbitImage(40, 10), height: 200, width: 600 };
  const [low, high] = [0, 3000].map((height) => applyTerrain(image, createConstantTerrain(height)));
  const { latitude, longitude } = (await createSensorModel(high.geolocation!)).toLatLon(
    pair(100, 300),
  );
  const transform = [longitude - 0.1, 0.002, 0, latitude + 0.1, 0, -0.002] as const;
  const raster = memoryRaster(
    {
      height: 100,
      width: 100,
      sampleType: 'Byte',
      geolocation: { kind: 'transform', crs: 'EPSG:4326', transform },
    },
    Uint8Array.from({ length: 100 * 100 }, (_, index) => Number(index % 7 < 3)),
  );
  // A clone has the grid without the terrain, as a product's header gives it.
  const { mask, source } = await readRasterMask(raster, structuredClone(low));
  const stored = maskSchema.parse([{ name: 'water', rings: [], pixels: mask.encode(), source }]);
  const expected = (await readRasterMask(raster, high)).mask;
  expect(expected.fraction).toBeGreaterThan(0.3);
  expect(mask.encode()).not.toEqual(expected.encode());
  expect((await locateShapes({ mask: stored }, high)).mask![0].pixels).toEqual(expected.encode());
});
