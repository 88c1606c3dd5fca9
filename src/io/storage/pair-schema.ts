import { z } from 'zod';

/** The schema of an `AxisPair`. */
export const createPairSchema = (value: z.ZodNumber) => z.object({ azimuth: value, range: value });
