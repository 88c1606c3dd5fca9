import { z } from 'zod';
import { getErrorMessage } from '../../core/errors';
import type { GrossSource } from '../../model/gross-source';
import { PARAM_TABLE } from '../../model/parameter-table';
import { parseParams, VERSION_1_DEFAULTS } from '../../model/parameters';
import { maskSchema } from '../../model/postprocess-options';
import type { RunConfig } from '../../model/run-config';
import { terrainChoiceSchema } from '../../model/terrain';

const { min, max } = PARAM_TABLE.grossOffset;
const integerOffsetSchema = z.int().min(min).max(max);
const OFFSET_RANGE = `Expected finite offsets within ±${max} px`;
const isInRange = (offsets: Float32Array | Int32Array) =>
  offsets.every((offset) => offset >= min && offset <= max);
// JSON holds lists, and the library's callers pass typed arrays.
const offsetsSchema = z
  .union([
    z.instanceof(Float32Array),
    z.array(z.number()).transform((list) => Float32Array.from(list)),
  ])
  .refine(isInRange, OFFSET_RANGE);
const integerOffsetsSchema = z
  .union([z.instanceof(Int32Array), z.array(z.int32()).transform((list) => Int32Array.from(list))])
  .refine(isInRange, OFFSET_RANGE);
const nodesSchema = z
  .array(z.number())
  .min(1)
  .refine(
    (nodes) => nodes.every((node, index) => index === 0 || node > nodes[index - 1]),
    'Expected ascending values',
  );

export const paramsSchema = z.record(z.string(), z.unknown()).transform((given, context) => {
  try {
    return parseParams({ ...given, method: given.method ?? VERSION_1_DEFAULTS.method });
  } catch (error) {
    context.addIssue(getErrorMessage(error).replace(/\.$/, ''));
    return z.NEVER;
  }
});

const offsetGridSchema = z
  .strictObject({
    rows: nodesSchema,
    columns: nodesSchema,
    azimuth: offsetsSchema,
    range: offsetsSchema,
  })
  .refine(
    ({ rows, columns, azimuth, range }) =>
      azimuth.length === rows.length * columns.length && range.length === azimuth.length,
    'Expected rows.length * columns.length offsets on each axis',
  );

export const grossSourceSchema: z.ZodType<GrossSource> = z.discriminatedUnion(
  'kind',
  [
    z.strictObject({ kind: z.literal('constant') }),
    z.strictObject({ kind: z.literal('auto') }),
    z.strictObject({ kind: z.literal('predicted') }),
    z.strictObject({
      kind: z.literal('bulk'),
      shift: z.strictObject({ azimuth: integerOffsetSchema, range: integerOffsetSchema }),
    }),
    z.strictObject({
      kind: z.literal('file'),
      name: z.string(),
      offsets: integerOffsetsSchema,
    }),
    z.strictObject({
      kind: z.enum(['tie-points', 'result']),
      name: z.string(),
      grid: offsetGridSchema,
    }),
  ],
  "Expected { kind: 'auto' }, or another gross source",
);

const pointSchema = z.strictObject({
  name: z.string(),
  centre: z.strictObject({ azimuth: z.number(), range: z.number() }),
  source: z.strictObject({ latitude: z.number(), longitude: z.number() }).optional(),
});

/** Parses a `RunConfig` from JSON, in which `replaceTypedArrays` wrote its arrays. */
export const runConfigSchema = z.strictObject({
  params: paramsSchema,
  gross: grossSourceSchema.optional(),
  points: z.array(pointSchema).min(1).optional(),
  mask: maskSchema.readonly().optional(),
  terrain: terrainChoiceSchema.optional(),
  prior: z.array(z.string()).min(1).readonly().optional(),
}) satisfies z.ZodType<RunConfig>;

/** `value` with lists for its typed arrays. A replacer would make `JSON.stringify` four times as slow. */
export function replaceTypedArrays(value: unknown): unknown {
  if (value instanceof Int32Array || value instanceof Float32Array) return Array.from(value);
  if (Array.isArray(value)) return value.map(replaceTypedArrays);
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [key, replaceTypedArrays(member)]),
  );
}
