import { z } from 'zod';

export const DEM_DATUMS = ['ellipsoid', 'geoid'] as const;
export type DemDatum = (typeof DEM_DATUMS)[number];

/** The heights that the Earth's surface spans, in metres, with a margin that leaves out the fill value -999. */
export const MIN_HEIGHT = -900;
export const MAX_HEIGHT = 9000;

export const terrainChoiceSchema = z.union(
  [
    z.strictObject({
      files: z.array(z.string()).min(1).readonly(),
      datum: z.enum(DEM_DATUMS).optional(),
    }),
    z.strictObject({
      height: z.number().min(MIN_HEIGHT).max(MAX_HEIGHT),
      datum: z.enum(DEM_DATUMS).optional(),
    }),
  ],
  `Expected files or a height from ${MIN_HEIGHT} to ${MAX_HEIGHT}, and a datum of ${DEM_DATUMS.join(' or ')}`,
);

/** The DEM files or the constant height that the user chose. Plain data. */
export type TerrainChoice = z.infer<typeof terrainChoiceSchema>;

/** The ground under a scene, in metres above the WGS 84 ellipsoid. */
export interface Terrain {
  readonly choice: TerrainChoice;
  /** NaN in a void and outside the DEM. */
  getHeight(this: void, latitude: number, longitude: number): number;
  /** The DEM's sample spacing. Infinite for a constant height. */
  readonly postingMetres: number;
  readonly minHeight: number;
  readonly maxHeight: number;
}

export function createConstantTerrain(height: number): Terrain {
  return {
    choice: { height, datum: 'ellipsoid' },
    getHeight: () => height,
    postingMetres: Infinity,
    minHeight: height,
    maxHeight: height,
  };
}

export function areTerrainsEqual(a?: TerrainChoice, b?: TerrainChoice): boolean {
  const getKey = (choice?: TerrainChoice) => JSON.stringify(choice, ['files', 'height', 'datum']);
  return getKey(a) === getKey(b);
}
