import { z } from 'zod';
import { InputError } from '../core/errors';
import {
  encodedPixelsSchema,
  MAX_MASK_PARTS,
  shapeSourceSchema,
  type MaskPart,
} from './pixel-mask';

const MAX_POLYGONS = 10_000;
export const MAX_VERTICES = 500_000;
export const MAX_NAME_LENGTH = 200;
export const MAX_GAP_CELLS = 100;
export const DEFAULT_TOLERANCE_PX = 0.01;
export const MAX_STRIPE_DEGREES = 180;
export const SMOOTHING_SIZES = [3, 5, 7] as const;
export const FIT_MODELS = ['constant', 'plane', 'quadratic'] as const;
export type FitModel = (typeof FIT_MODELS)[number];

/** `moving` ground keeps its offsets but never counts as stable; `excluded` ground loses them. */
export const POLYGON_ROLES = ['stable', 'moving', 'excluded'] as const;
export type PolygonRole = (typeof POLYGON_ROLES)[number];

const vertexSchema = z.strictObject({ azimuth: z.number(), range: z.number() });

const maskPartSchema = z.strictObject({
  name: z.string().max(MAX_NAME_LENGTH),
  /** In pixel indices of the reference. A ring inside another is a hole. */
  rings: z.array(z.array(vertexSchema).min(3)),
  /** Set instead of `rings` where the ground is given pixel by pixel. */
  pixels: encodedPixelsSchema.optional(),
  source: shapeSourceSchema.optional(),
});

const hasOneShape = ({ rings, pixels }: MaskPart) => rings.length > 0 !== (pixels !== undefined);
const ONE_SHAPE_MESSAGE = 'Expected either rings or pixels';

/** The pixels that take no part in matching. */
export const maskSchema = z
  .array(maskPartSchema.refine(hasOneShape, ONE_SHAPE_MESSAGE))
  .max(MAX_MASK_PARTS)
  .refine((parts) => countVertices(parts) <= MAX_VERTICES, `over ${MAX_VERTICES} vertices`);

const { name, ...shapeFields } = maskPartSchema.shape;
const polygonSchema = z
  .strictObject({ name, role: z.enum(POLYGON_ROLES), ...shapeFields })
  .refine(hasOneShape, ONE_SHAPE_MESSAGE);
export type MaskPolygon = z.infer<typeof polygonSchema>;

function countVertices(regions: readonly MaskPart[]): number {
  return regions.flatMap(({ rings }) => rings).reduce((sum, ring) => sum + ring.length, 0);
}

/** What is done to a run's offsets, in the order of application. An absent step is not taken. */
export const postprocessOptionsSchema = z.strictObject({
  /** Replaces the significance under which the run called a window `weak`. */
  minSignificance: z.number().min(0).optional(),
  minSnr: z.number().min(0).optional(),
  minPeak: z.number().min(0).max(1).optional(),
  /** In pixels, on the worse axis. */
  maxSigma: z.number().min(0).optional(),
  /** In pixels. It needs a backward check of the run. */
  maxDisagreement: z.number().min(0).optional(),
  /** The threshold of the normalised median test. */
  maxMedianResidual: z.number().min(0).optional(),
  regions: z
    .array(polygonSchema)
    .max(MAX_POLYGONS)
    .refine((regions) => countVertices(regions) <= MAX_VERTICES, `over ${MAX_VERTICES} vertices`)
    .optional(),
  /** The direction of the streaks in degrees from the range axis, positive toward later lines. */
  destripe: z
    .union(
      [z.literal('auto'), z.number().min(-MAX_STRIPE_DEGREES).max(MAX_STRIPE_DEGREES)],
      "Expected 'auto' or degrees",
    )
    .optional(),
  fit: z
    .strictObject({
      model: z.enum(FIT_MODELS),
      perRegion: z.boolean().default(false),
      subtract: z.boolean().default(false),
      /** The misregistration that is acceptable, in pixels. Default `DEFAULT_TOLERANCE_PX`. */
      tolerance: z.number().positive().optional(),
    })
    .optional(),
  /** The side of the median's square, in cells. */
  smoothing: z.literal(SMOOTHING_SIZES).optional(),
  /** The largest gap that is filled, in cells. */
  fillGaps: z.int().min(1).max(MAX_GAP_CELLS).optional(),
});
export type PostprocessOptions = Readonly<z.infer<typeof postprocessOptionsSchema>>;

export const NO_POSTPROCESSING: PostprocessOptions = {};

export function hasPostprocessing({ regions, ...others }: PostprocessOptions): boolean {
  return Boolean(regions?.length) || Object.values(others).some((step) => step !== undefined);
}

/** Checks steps from outside. `source` names the file that they came from. */
export function parsePostprocessOptions(given: unknown, source: string): PostprocessOptions {
  const parsed = postprocessOptionsSchema.safeParse(given ?? NO_POSTPROCESSING);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new InputError(
    `${source}: ${['steps', ...path].join('.')} is not usable (${message}). ` +
      'Correct it, or save the file again from the web app.',
  );
}
