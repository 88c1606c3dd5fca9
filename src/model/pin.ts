import { z } from 'zod';
import type { AxisPair } from '../core/axes';

export const MAX_PINS = 16;

/** A window by its centre in the reference, which stays put while its size changes. */
export interface Pin {
  readonly id: number;
  readonly centre: AxisPair;
}

const position = z.number().min(0).max(1e9);

export const pinsSchema: z.ZodType<readonly Pin[]> = z
  .array(
    z.strictObject({
      id: z.int().min(1).max(MAX_PINS),
      centre: z.strictObject({ azimuth: position, range: position }),
    }),
  )
  .max(MAX_PINS)
  .refine((pins) => new Set(pins.map(({ id }) => id)).size === pins.length, 'a number is repeated');
