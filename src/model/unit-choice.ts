import { z } from 'zod';

export const UNIT_NAMES = ['px', 'slant-m', 'ground-m', 'm/day', 'km/day', 'm/yr'] as const;
export type UnitName = (typeof UNIT_NAMES)[number];

/** The offset that is subtracted from every window: the scene's median, stable ground, or zero. */
export const REFERENCE_OFFSET_NAMES = ['median', 'stable-ground', 'motion'] as const;
export type ReferenceOffsetName = (typeof REFERENCE_OFFSET_NAMES)[number];

/** The assumption that gives three components from two offsets. The first is the default. */
export const MOTION_NAMES = ['surface-parallel', 'horizontal'] as const;
export type MotionName = (typeof MOTION_NAMES)[number];

export const unitChoiceSchema = z.strictObject({
  unit: z.enum(UNIT_NAMES),
  zero: z.enum(REFERENCE_OFFSET_NAMES).optional(),
  motion: z.enum(MOTION_NAMES).optional(),
});
export type UnitChoice = z.infer<typeof unitChoiceSchema>;
