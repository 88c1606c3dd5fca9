import { AXES, pair, type AxisPair } from '../../core/axes';
import { InputError } from '../../core/errors';
import { formatBytes, formatCount } from '../../core/format';
import { computeExtent } from '../../core/statistics';
import { loadProjection } from '../../geometry/crs';
import { wrapLongitude, computeDistanceMetres, type LatLon } from '../../geometry/ellipsoid';
import { computeReliefColumns, createSensorModel, EXACT_MODEL } from '../../geometry/sensor-model';
import { decodeText } from '../headers/text';
import { getSize, type RasterInfo } from '../../model/raster';
import { parseGeoJson, type Outline, type Outlines, type Position } from './geojson';
import {
  MAX_NAME_LENGTH,
  MAX_VERTICES,
  type MaskPolygon,
  type PolygonRole,
} from '../../model/postprocess-options';

export const MAX_GEOJSON_BYTES = 50_000_000;
/** A straight edge on a map bends in the image, so long edges are subdivided. */
const SEGMENT_METRES = 5000;
const MAX_SEGMENTS = 64;
/** On a DEM an edge also bends with the relief that it crosses. */
const TERRAIN_SEGMENT_METRES = 50;

export interface PolygonsRequest {
  readonly file: File;
  /** `pixels` are (column, row) indices of the reference. */
  readonly coordinates: 'geographic' | 'pixels';
  /** For the features without a `role` property. */
  readonly role: PolygonRole;
  readonly reference: RasterInfo;
}

/** The rings near the image, in pixels and, if they were in map coordinates, as they were given. */
export type OutlineProjection = (outline: Outline) => {
  readonly rings: AxisPair[][];
  readonly mapRings?: Outline['rings'];
};

const pixelProjection: OutlineProjection = ({ rings }) => ({
  rings: rings.map((ring) => ring.map(([x, y]) => pair(y, x))),
});

export async function createGeographicProjection(
  fileName: string,
  reference: RasterInfo,
  crs?: string,
): Promise<OutlineProjection> {
  if (!reference.geolocation) {
    throw new InputError(
      `${reference.name} has no geolocation, so ${fileName} cannot be located in it. ` +
        'Open its latitude and longitude rasters, or give the polygons in pixels.',
    );
  }
  const { toLatLon, toPixel } = await createSensorModel(reference.geolocation);
  const projection = crs === undefined ? undefined : await loadProjection(crs);
  const getLatLon = ([x, y]: Position): LatLon => {
    const [longitude, latitude] = projection?.inverse([x, y]) ?? [x, y];
    if (Math.abs(latitude) <= 90 && Math.abs(longitude) <= 360) return { latitude, longitude };
    throw new InputError(
      `${fileName} has the position [${x}, ${y}], which is no longitude and latitude. ` +
        'Export it in EPSG:4326, or load it as pixels.',
    );
  };
  const densifyRing = (ring: readonly Position[]) =>
    ring.flatMap((to, index) => {
      const from = ring.at(index - 1)!;
      const segmentCount = Math.min(
        MAX_SEGMENTS,
        Math.ceil(computeDistanceMetres(getLatLon(from), getLatLon(to)) / SEGMENT_METRES),
      );
      const toX = projection ? to[0] : wrapLongitude(to[0], from[0]);
      return Array.from({ length: segmentCount }, (_, segment) => {
        const fraction = (segment + 1) / segmentCount;
        const x = from[0] + fraction * (toX - from[0]);
        return getLatLon([
          projection ? x : wrapLongitude(x, 0),
          from[1] + fraction * (to[1] - from[1]),
        ]);
      });
    });

  const { height, width } = reference;
  const centre = toLatLon(pair(height / 2, width / 2));
  const margin = computeReliefColumns(reference);
  const corners = [0, height].flatMap((row) => [pair(row, -margin), pair(row, width + margin)]);
  const sceneRadius = Math.max(
    ...corners.map((corner) => computeDistanceMetres(centre, toLatLon(corner))),
  );
  // An inventory holds thousands of outlines, and finding a pixel is slow: distant ones are skipped.
  const isNear = (ring: readonly LatLon[]) => {
    if (ring.length < 3) return false;
    const radius = computeExtent(ring.map((vertex) => computeDistanceMetres(ring[0], vertex))).max;
    return computeDistanceMetres(centre, ring[0]) <= sceneRadius + radius;
  };
  const hasTerrain = EXACT_MODEL in reference.geolocation;
  const followTerrain = (ring: readonly LatLon[]) =>
    ring.flatMap((to, index) => {
      const from = ring.at(index - 1)!;
      const metres = computeDistanceMetres(from, to);
      if (!hasTerrain || computeDistanceMetres(centre, to) > sceneRadius + metres) return to;
      const length = Math.max(1, Math.round(metres / TERRAIN_SEGMENT_METRES));
      const longitudeChange = wrapLongitude(to.longitude - from.longitude, 0);
      return Array.from({ length }, (_, segment) => ({
        latitude: from.latitude + ((segment + 1) / length) * (to.latitude - from.latitude),
        longitude: wrapLongitude(from.longitude + ((segment + 1) / length) * longitudeChange, 0),
      }));
    });
  let vertexCount = 0;
  return ({ rings }) => {
    const denseRings = rings.map(densifyRing);
    const isKept = denseRings.map(isNear);
    const nearbyRings = denseRings.filter((_, index) => isKept[index]).map(followTerrain);
    vertexCount += nearbyRings.reduce((sum, ring) => sum + ring.length, 0);
    if (vertexCount > MAX_VERTICES) {
      throw new InputError(
        `${fileName} has over ${formatCount(MAX_VERTICES)} vertices near the image. Simplify its polygons.`,
      );
    }
    const projectVertex = (vertex: LatLon) => {
      const pixel = toPixel(vertex);
      if (pixel) return pixel;
      throw new InputError(
        `A polygon in ${fileName} reaches too far from the image to be located. Clip it to the scene.`,
      );
    };
    return {
      rings: nearbyRings.map((ring) => ring.map(projectVertex)),
      mapRings: rings.filter((_, index) => isKept[index]),
    };
  };
}

function intersectsImage(rings: readonly AxisPair[][], reference: RasterInfo): boolean {
  const [size, margin] = [getSize(reference), pair(0, computeReliefColumns(reference))];
  const bounds = rings.flat();
  return AXES.every((axis) => {
    const { min, max } = computeExtent(bounds.map((vertex) => vertex[axis]));
    return max >= -margin[axis] && min <= size[axis] + margin[axis];
  });
}

/** The polygons of a GeoJSON file that intersect the reference, and the count of the others. */
export async function readPolygons(
  request: PolygonsRequest,
): Promise<{ regions: MaskPolygon[]; missed: number }> {
  const { file } = request;
  checkPolygonFileSize(file);
  const text = decodeText(new Uint8Array(await file.arrayBuffer()));
  return projectOutlines(file.name, parseGeoJson(file.name, text), request);
}

export function checkPolygonFileSize({ name, size }: Pick<File, 'name' | 'size'>): void {
  if (size <= MAX_GEOJSON_BYTES) return;
  throw new InputError(
    `${name} holds ${formatBytes(size)}, over the limit of ${formatBytes(MAX_GEOJSON_BYTES)}. Clip it to the scene.`,
  );
}

export async function projectOutlines(
  fileName: string,
  { outlines, crs }: Outlines,
  { coordinates, role, reference }: Omit<PolygonsRequest, 'file'>,
): Promise<{ regions: MaskPolygon[]; missed: number }> {
  const projectOutline =
    coordinates === 'pixels'
      ? pixelProjection
      : await createGeographicProjection(fileName, reference, crs);
  const stem = fileName.replace(/\.((geo)?json|shp|zip)$/i, '').slice(0, MAX_NAME_LENGTH - 10);
  const regions = outlines.flatMap((outline, index) => {
    const { rings, mapRings } = projectOutline(outline);
    const source = reference.radar && mapRings && { source: { crs, outlines: [mapRings] } };
    const name = outline.name ?? (outlines.length > 1 ? `${stem} ${index + 1}` : stem);
    return intersectsImage(rings, reference)
      ? [{ name, role: outline.role ?? role, rings, ...source }]
      : [];
  });
  if (regions.length === 0) {
    const order = coordinates === 'pixels' ? '[column, row]' : '[longitude, latitude]';
    throw new InputError(
      `No polygon in ${fileName} lies on ${reference.name}. Check that its positions are ${order}.`,
    );
  }
  return { regions, missed: outlines.length - regions.length };
}
