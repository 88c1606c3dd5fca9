export const TERRAIN_PLANES = ['height', 'heightByRow', 'heightByColumn', 'incidence'] as const;

/**
 * The ground at each window's centre, NaN where it is unknown. A run keeps it, so that its units and
 * exports need no DEM. `heightByRow` and `heightByColumn` are the metres that the surface rises per
 * pixel, over the whole window. `incidence`, in degrees, comes from geometry rasters.
 */
export type WindowGround = Readonly<Record<'latitude' | 'longitude', Float64Array>> &
  Readonly<Partial<Record<(typeof TERRAIN_PLANES)[number], Float32Array>>>;
