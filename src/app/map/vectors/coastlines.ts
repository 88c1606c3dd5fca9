import { mesh } from 'topojson-client';
import landUrl from 'world-atlas/land-50m.json?url';
import { yieldToEventLoop } from '../../../core/async';
import type { LatLon } from '../../../geometry/ellipsoid';
import { computeBoundingBox, type Box, type Point } from '../box';
import type { StereographicProjection } from '../projection';

/** Coastlines are split into short segments for culling. */
const MAX_SEGMENT_POINTS = 64;
const MAX_DISTANCE_METRES = 12e6;

export interface CoastSegment {
  readonly points: readonly Point[];
  readonly box: Box;
}

/** The atlas closes its polygons along the antimeridian and round the south pole. */
function isSeam(a: LatLon, b: LatLon): boolean {
  const isOnEdge = ({ latitude, longitude }: LatLon) =>
    Math.abs(longitude) > 179.999 || latitude < -89.9;
  return isOnEdge(a) && isOnEdge(b);
}

let coasts: Promise<LatLon[][]> | undefined;

async function loadCoasts(): Promise<LatLon[][]> {
  const topology = await (await fetch(landUrl)).json();
  await yieldToEventLoop();
  const { coordinates } = mesh(topology);
  await yieldToEventLoop();
  const segments: LatLon[][] = [];
  for (const line of coordinates) {
    let segment: LatLon[] = [];
    for (const [longitude, latitude] of line) {
      const [location, last] = [{ latitude, longitude }, segment.at(-1)];
      if (!last || isSeam(last, location)) segments.push((segment = []));
      else if (segment.length === MAX_SEGMENT_POINTS) segments.push((segment = [last]));
      segment.push(location);
    }
  }
  return segments;
}

/** Natural Earth's 1:50 million coastlines, which are good to a few kilometres. */
export async function projectCoastlines(
  stereographic: StereographicProjection,
): Promise<CoastSegment[]> {
  const isNear = (location: LatLon) => {
    const { x, y } = stereographic.project(location);
    return Math.hypot(x, y) < MAX_DISTANCE_METRES;
  };
  const segments = await (coasts ??= loadCoasts());
  await yieldToEventLoop();
  return segments
    .filter(([first]) => isNear(first))
    .map((locations) => locations.map((location) => stereographic.project(location)))
    .map((points) => ({ points, box: computeBoundingBox(points) }));
}
