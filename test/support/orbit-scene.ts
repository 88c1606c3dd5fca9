import { writeFile } from 'node:fs/promises';
import { pair } from '../../src/core/axes';
import { loadProjection } from '../../src/geometry/crs';
import { createCrsTags } from '../../src/io/writers/geotiff-keys';
import { writeTiff, type TiffTag } from '../../src/io/writers/tiff-writer';
import type { RadarGeometry, StateVector } from '../../src/model/radar-geometry';
import type { RasterInfo } from '../../src/model/raster';

const WGS84_KEYS: TiffTag = [34735, Uint16Array.of(1, 1, 0, 2, 1024, 0, 1, 2, 2048, 0, 1, 4326)];
const RADIUS = 7.07e6;
const RADIANS_PER_SECOND = 1.06e-3;

/** A circular orbit that heads north along `longitude`, and is over `latitude` at 0 s. */
export function computeState(latitude: number, longitude: number, seconds: number): StateVector {
  const angle = (latitude * Math.PI) / 180 + RADIANS_PER_SECOND * seconds;
  const [x, y] = [Math.cos, Math.sin].map((apply) => apply((longitude * Math.PI) / 180));
  const [outward, polar] = [RADIUS * Math.cos(angle), RADIUS * Math.sin(angle)];
  return {
    seconds,
    position: [outward * x, outward * y, polar],
    velocity: [
      -RADIANS_PER_SECOND * polar * x,
      -RADIANS_PER_SECOND * polar * y,
      RADIANS_PER_SECOND * outward,
    ],
  };
}

/** An image of about 13 x 16 km, to the right of that orbit. */
export function createOrbitImage(
  latitude: number,
  longitude: number,
): RasterInfo & { radar: RadarGeometry } {
  const stateVectors = Array.from({ length: 9 }, (_, index) =>
    computeState(latitude, longitude, 60 * index - 230),
  );
  return {
    name: 'scene',
    format: 'test',
    width: 4000,
    height: 1000,
    sampleType: 'CInt16',
    byteOrder: 'little',
    radar: {
      orbit: { epochMs: Date.UTC(2024, 0, 2), stateVectors },
      firstLineSeconds: 0,
      lineIntervalSeconds: 0.002,
      nearRangeMetres: 850e3,
      rangeSpacingMetres: 2.3,
      lookSide: 'right',
    },
  };
}

/** Writes a GeoTIFF of `size` x `size` samples of `getHeight`, from its top left corner (x, y). */
export async function writeDem(
  path: string,
  {
    crs = 'EPSG:4326',
    x,
    y,
    step,
    size,
  }: { crs?: string; x: number; y: number; step: number; size: number },
  getHeight: (latitude: number, longitude: number) => number,
): Promise<string> {
  // Playwright's loader cannot import the EPSG tables, which WGS 84 does not need.
  const isWgs84 = crs === 'EPSG:4326';
  const inverse = isWgs84 ? (position: number[]) => position : (await loadProjection(crs)).inverse;
  const heights = Float32Array.from({ length: size * size }, (_, index) => {
    const [longitude, latitude] = inverse([
      x + ((index % size) + 0.5) * step,
      y - (Math.floor(index / size) + 0.5) * step,
    ]);
    return getHeight(latitude, longitude);
  });
  const tags: TiffTag[] = [
    [33550, Float64Array.of(step, step, 0)],
    [33922, Float64Array.of(0, 0, 0, x, y, 0)],
    ...(isWgs84 ? [WGS84_KEYS] : (await createCrsTags(crs))!),
  ];
  await writeFile(path, writeTiff(pair(size), [{ readPlane: () => heights }], tags));
  return path;
}
