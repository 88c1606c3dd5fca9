import { z } from 'zod';

/** True east and north in metres on the ground, or the map's x and y in its own scale. */
export const AXES_NAMES = ['true', 'grid'] as const;
export const POSTING_LIMITS = { min: 0.01, max: 1e6 } as const;

/** What is left out is chosen to suit the scene. */
export const geocodeOptionsSchema = z.strictObject({
  crs: z.string().min(1).max(10_000).optional(),
  /** The size of a cell in metres, whatever the unit of `crs`. */
  posting: z.number().min(POSTING_LIMITS.min).max(POSTING_LIMITS.max).optional(),
  /** xMin, yMin, xMax and yMax in the units of `crs`. */
  bbox: z.tuple([z.number(), z.number(), z.number(), z.number()]).readonly().optional(),
  axes: z.enum(AXES_NAMES).optional(),
});
export type GeocodeOptions = z.infer<typeof geocodeOptionsSchema>;

/** A code alone, or in lower case, becomes `EPSG:n`. */
export function normaliseCrs(text: string): string {
  return text.trim().replace(/^(?:epsg:\s*)?(\d+)$/i, 'EPSG:$1');
}

/** Undefined unless `text` holds four numbers, between commas or spaces. */
export function parseBbox(text: string): GeocodeOptions['bbox'] {
  const numbers = text
    .replaceAll('−', '-')
    .trim()
    .split(/\s*,\s*|\s+/)
    .map((part) => (part ? Number(part) : NaN));
  return geocodeOptionsSchema.shape.bbox.safeParse(numbers).data;
}
