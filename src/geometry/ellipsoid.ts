import type { Vector3 } from '../model/radar-geometry';

/** Degrees on WGS 84. */
export interface LatLon {
  readonly latitude: number;
  readonly longitude: number;
}

/** Metres on the ground, toward true east and true north. */
export interface EastNorth {
  readonly east: number;
  readonly north: number;
}

/** Metres from the Earth's centre. Unlike longitude, these are smooth over poles and antimeridian. */
type Cartesian = Vector3;

export const RADIANS_PER_DEGREE = Math.PI / 180;
export const EQUATORIAL_RADIUS = 6378137;
export const ECCENTRICITY_SQUARED = 6.69437999014e-3;

/** The equivalent longitude within 180 degrees of `near`. */
export function wrapLongitude(longitude: number, near: number): number {
  return longitude - 360 * Math.round((longitude - near) / 360);
}

/** The lengths of a degree of longitude and of latitude on the ellipsoid. */
export function computeMetresPerDegree(latitude: number): EastNorth {
  const sine = Math.sin(latitude * RADIANS_PER_DEGREE);
  const flattening = 1 - ECCENTRICITY_SQUARED * sine * sine;
  const length = (EQUATORIAL_RADIUS * RADIANS_PER_DEGREE) / Math.sqrt(flattening);
  return {
    east: length * Math.cos(latitude * RADIANS_PER_DEGREE),
    north: (length * (1 - ECCENTRICITY_SQUARED)) / flattening,
  };
}

export function toCartesian({ latitude, longitude }: LatLon): Cartesian {
  const [phi, lambda] = [latitude * RADIANS_PER_DEGREE, longitude * RADIANS_PER_DEGREE];
  const radius = EQUATORIAL_RADIUS / Math.sqrt(1 - ECCENTRICITY_SQUARED * Math.sin(phi) ** 2);
  const fromAxis = radius * Math.cos(phi);
  const z = radius * (1 - ECCENTRICITY_SQUARED) * Math.sin(phi);
  return [fromAxis * Math.cos(lambda), fromAxis * Math.sin(lambda), z];
}

/** The position where the line from the Earth's centre through the point meets the ellipsoid. */
export function fromCartesian([x, y, z]: Cartesian): LatLon {
  return {
    latitude: Math.atan2(z, (1 - ECCENTRICITY_SQUARED) * Math.hypot(x, y)) / RADIANS_PER_DEGREE,
    longitude: Math.atan2(y, x) / RADIANS_PER_DEGREE,
  };
}

/** The straight distance: within a scene, the distance on the ground. */
export function computeDistanceMetres(from: LatLon, to: LatLon): number {
  const start = toCartesian(from);
  return Math.hypot(...toCartesian(to).map((value, index) => value - start[index]));
}

/** The components of an Earth-fixed vector along east, north and up at `at`. */
export function rotateToEastNorthUp([x, y, z]: Vector3, at: LatLon): Vector3 {
  const [phi, lambda] = [at.latitude * RADIANS_PER_DEGREE, at.longitude * RADIANS_PER_DEGREE];
  const outward = x * Math.cos(lambda) + y * Math.sin(lambda);
  return [
    y * Math.cos(lambda) - x * Math.sin(lambda),
    z * Math.cos(phi) - outward * Math.sin(phi),
    z * Math.sin(phi) + outward * Math.cos(phi),
  ];
}

/** The vector from `from` to `to`, in the local east and north directions at `at`. */
export function computeEastNorth(from: LatLon, to: LatLon, at: LatLon): EastNorth {
  const start = toCartesian(from);
  const [x, y, z] = toCartesian(to).map((value, index) => value - start[index]);
  const [east, north] = rotateToEastNorthUp([x, y, z], at);
  return { east, north };
}
