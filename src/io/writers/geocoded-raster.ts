// A run as a north-up raster.
import { computeArea, mapAxes } from '../../core/axes';
import { locateWindows, validateGeocoding } from '../../geometry/locate-windows';
import type { WindowLayout } from '../../model/window-grid';
import { requireCrsTags } from './geotiff';
import { InputError } from '../../core/errors';
import { createMapMesh, planMapGrid } from '../../geometry/map-mesh';
import { assertMapSystem, type MapProjector } from '../../geometry/map-projection';
import { isGroundUnit } from '../../geometry/units';
import {
  createWindowGeometry,
  requireGround,
  type WindowGeometry,
} from '../../geometry/window-geometry';
import type { GeocodeOptions } from '../../model/geocode-options';
import { createGeoreference, type MapRaster, type RasterBand } from '../../model/map-raster';
import type { ImagePair, RasterInfo } from '../../model/raster';
import type { WindowGround } from '../../model/window-ground';
import { createGeocoder, type Geocoder } from '../../postprocess/geocode';
import {
  buildContents,
  listMatchBands,
  listWindowBands,
  type ExportProduct,
} from './export-product';
import { combineOffsets, listViewBands, type MotionInput } from './ground-bands';
import type { Band } from './output-file';
import { createStatusBand, describeRaster, requireGrid } from './run-raster';

const CHECK_NODE_COUNT = 33;

/** Throws unless a result in the pixels of `reference` can be geocoded with `options`. */
export async function assertMapOptions(
  reference: RasterInfo,
  hasTerrain: boolean,
  options: GeocodeOptions,
): Promise<void> {
  const problem = validateGeocoding(reference, hasTerrain);
  if (problem) throw new InputError(problem);
  await assertMapSystem(options);
}

/** Throws, before a run, what would keep it from being geocoded. It tries a coarse copy of `layout`. */
export async function assertGeocodable(
  { reference: { info }, terrain }: ImagePair,
  layout: WindowLayout,
  options: GeocodeOptions,
  format: string,
): Promise<void> {
  await assertMapOptions(info, Boolean(terrain), options);
  if (format === 'geotiff' && options.crs) await requireCrsTags(options.crs);
  if (layout.kind !== 'grid') return;
  const count = mapAxes((axis) => Math.min(layout.count[axis], CHECK_NODE_COUNT));
  const skip = mapAxes(
    (axis) => (layout.skip[axis] * (layout.count[axis] - 1)) / (count[axis] - 1) || 1,
  );
  const coarse = { ...layout, count, skip };
  const ground = await requireGround({
    reference: info,
    layout: coarse,
    ground: await locateWindows(info, coarse, terrain),
  });
  const mesh = await createMapMesh(count, ground, options);
  // The default posting of the coarse grid is larger by the ratio of the skips.
  planMapGrid(mesh, options, Math.sqrt(computeArea(layout.skip) / computeArea(skip)));
}

/** A map of a radar image holds metres instead of pixels, if they are known. */
function buildMapContents(product: ExportProduct) {
  const { units = { unit: 'px' } } = product;
  if (units.unit !== 'px') return buildContents(product);
  return buildContents({ ...product, units: { ...units, unit: 'ground-m' } }).catch(
    (error: unknown) => {
      if (error instanceof InputError) return buildContents(product);
      throw error;
    },
  );
}

/** Reorders the weights to east, north and up. With `projector`, turns and scales them to its axes. */
export function orientWeights(
  { getWeights }: WindowGeometry,
  { latitude, longitude }: WindowGround,
  projector?: MapProjector,
): WindowGeometry['getWeights'] {
  const projected = Float64Array.of(0, 0, 1, 0, 0, 1);
  const scale = projector?.metresPerUnit ?? 1;
  return (index, weights) => {
    getWeights(index, weights);
    projector?.project(latitude[index], longitude[index], projected);
    for (let axis = 0; axis < 2; axis++) {
      const north = scale * weights[axis];
      const east = scale * weights[2 + axis];
      weights[axis] = projected[2] * east + projected[3] * north;
      weights[2 + axis] = projected[4] * east + projected[5] * north;
    }
  };
}

/** Rounds to 16 significant bits, in place. The others are noise, and a third of a compressed file. */
function roundMantissas(plane: Float32Array): Float32Array {
  const words = new Int32Array(plane.buffer);
  for (let cell = 0; cell < words.length; cell++) words[cell] = (words[cell] + 0x80) & ~0xff;
  return plane;
}

const resampleBand = ({ values, ...band }: Band, { resample }: Geocoder): RasterBand => ({
  ...band,
  readPlane: () => roundMantissas(resample(values)),
});

/** The horizontal length of the first two bands, so that it agrees with them in every cell. */
function createMagnitudeBand(
  { conversion }: MotionInput,
  [east, north]: readonly Band[],
  { resample }: Geocoder,
): RasterBand {
  return {
    name: conversion.labels.magnitude.toLowerCase(),
    unit: conversion.symbol,
    readPlane() {
      const [x, y] = [resample(east.values), resample(north.values)];
      for (let cell = 0; cell < x.length; cell++) x[cell] = Math.sqrt(x[cell] ** 2 + y[cell] ** 2);
      return roundMantissas(x);
    },
  };
}

/** In a ground unit the bands begin with east, north and up. Otherwise they are those of the windows. */
export async function createGeocodedRaster(
  product: ExportProduct,
  options: GeocodeOptions,
): Promise<MapRaster> {
  const { run, units, difference } = product;
  const { count } = requireGrid(run);
  await assertMapOptions(run.reference, Boolean(run.ground), options);
  const { listBands, notes, ...motion } = await buildMapContents(product);
  const ground = await requireGround(run);
  const mesh = await createMapMesh(count, ground, options);
  const geocoder = createGeocoder(mesh, planMapGrid(mesh, options), motion.flags, ground.longitude);
  const resampleAll = (bands: readonly Band[]) => bands.map((band) => resampleBand(band, geocoder));
  const status = createStatusBand(notes, geocoder.flags);
  const raster = { size: geocoder.grid.size, georeference: createGeoreference(geocoder.grid) };
  const metadata = describeRaster(product, notes);
  if (!isGroundUnit(motion.conversion.unit))
    return { ...raster, metadata, bands: [...resampleAll(listBands()), status] };

  const input = { run, ...motion };
  const { axes = 'true' } = options;
  const geometry = await createWindowGeometry(run, units?.motion);
  const { values, sigmas } = combineOffsets(
    input,
    axes === 'grid' ? ['grid east', 'grid north', 'up'] : ['east', 'north', 'up'],
    orientWeights(geometry, ground, axes === 'grid' ? mesh.projector : undefined),
  );
  const magnitude = createMagnitudeBand(input, values, geocoder);
  // The quality and geometry of one run do not describe a difference.
  const bands = difference
    ? [
        ...[...resampleAll(values), magnitude].map((band) => ({
          ...band,
          name: `difference ${band.name}`,
        })),
        status,
      ]
    : [
        ...resampleAll([...values, ...sigmas]),
        magnitude,
        ...resampleAll([...listMatchBands(run), ...listWindowBands(run)]),
        status,
        ...resampleAll(listViewBands(input, geometry)),
        ...resampleAll(ground.height ? [{ name: 'height', unit: 'm', values: ground.height }] : []),
      ];
  return { ...raster, bands, metadata: { ...metadata, motion: geometry.motion, axes } };
}
