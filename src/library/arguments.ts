import inspect from 'object-inspect';
import { z } from 'zod';
import { InputError } from '../core/errors';
import { Engine } from '../engine/engine';
import { CORRECTION_NAMES } from '../model/correction';
import { geocodeOptionsSchema } from '../model/geocode-options';
import { unitChoiceSchema } from '../model/unit-choice';
import { grossSourceSchema } from '../io/storage/run-config-schema';
import { OUTPUT_FORMATS } from '../io/writers/output-file';
import { maskSchema, postprocessOptionsSchema } from '../model/postprocess-options';
import { terrainChoiceSchema } from '../model/terrain';
import { MAX_WINDOWS } from '../model/window-grid';
import { SAMPLE_TYPES } from '../model/sample-type';
import { createPairSchema } from '../io/storage/pair-schema';

/** A typed array or an array may hold millions of values, so only its first are formatted. */
const formatValue = (value: unknown) =>
  inspect(
    Array.isArray(value) || value instanceof Object.getPrototypeOf(Int8Array)
      ? Array.prototype.slice.call(value, 0, 4)
      : value,
    { depth: 1, maxStringLength: 60 },
  ).slice(0, 200);

/** The parsed value. Throws an `InputError` that names the first invalid property and its value. */
export function parseArgument<T>(name: string, value: unknown, schema: z.ZodType<T>): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [{ path, message }] = error.issues;
  const actual = path.reduce((parent, key) => Object(parent)[key], value);
  throw new InputError(
    `${[name, ...path].join('.')} is ${formatValue(actual)}. ${message.replace(/^Invalid input: e/, 'E')}.`,
  );
}

/** Called once for each window, so it uses no schema. */
export function assertWindowIndex(index: number, count: number): void {
  if (Number.isInteger(index) && index >= 0 && index < count) return;
  throw new InputError(
    `index is ${formatValue(index)}. Expected an integer from 0 to ${count - 1}.`,
  );
}

const positiveInteger = z.int().positive();
const callback = z.custom((value) => typeof value === 'function', 'Expected a function');
const sampleType = z.enum(Object.keys(SAMPLE_TYPES));
const byteOrder = z.enum(['little', 'big']);

const rasterInfo = z.object({
  width: positiveInteger,
  height: positiveInteger,
  sampleType,
  byteOrder: byteOrder.optional(),
});
const raster = z.object({ info: rasterInfo, read: callback });
const signal = z.instanceof(AbortSignal).optional();

/** These two are checked once for each window, so they only test the type. */
const layout = z.custom(
  (value) => ['grid', 'points'].includes(Object(value).kind),
  'Expected the layout that correlate returns',
);
const results = z.custom(
  (value) => Object(value).status instanceof Uint8Array,
  'Expected the results that correlate returns',
);
const record = z.object({
  layout,
  results,
  reference: rasterInfo,
  secondary: rasterInfo,
  params: z.object({}),
});

const stackUnits = unitChoiceSchema.omit({ zero: true }).partial();

export const ARGUMENT_SCHEMAS = {
  string: z.string(),
  path: z.string().min(1),
  bytes: z.instanceof(Uint8Array),
  samples: z.custom((value) => ArrayBuffer.isView(value), 'Expected a typed array'),
  signal,
  rasterInfo,
  raster,
  images: z.object({
    reference: raster,
    secondary: raster,
    terrain: z.object({ getHeight: callback }).optional(),
  }),
  terrainChoice: terrainChoiceSchema,
  paths: z.array(z.string().min(1)).min(1),
  files: z.array(z.instanceof(File)).min(1),
  pixels: z.array(createPairSchema(z.number())),
  rect: z
    .object({ row: z.int(), column: z.int(), height: positiveInteger, width: positiveInteger })
    .optional(),
  layout,
  results,
  run: z.object({ layout, results }),
  record,
  steps: postprocessOptionsSchema,
  units: unitChoiceSchema,
  writeOptions: z.strictObject({
    format: z.enum(OUTPUT_FORMATS).optional(),
    steps: postprocessOptionsSchema.optional(),
    units: unitChoiceSchema.optional(),
    geocode: geocodeOptionsSchema.optional(),
    subtract: record.optional(),
    overwrite: z.boolean().optional(),
  }),
  resampleOptions: z.strictObject({
    correction: z.enum(CORRECTION_NAMES).optional(),
    steps: postprocessOptionsSchema.optional(),
    overwrite: z.boolean().optional(),
    signal,
    onProgress: callback.optional(),
  }),
  rasters: z.array(raster).min(2),
  stackOptions: z.strictObject({
    network: z.string().optional(),
    terrain: terrainChoiceSchema.optional(),
    prior: z.array(z.string().min(1)).min(1).optional(),
    mask: maskSchema.optional(),
    steps: postprocessOptionsSchema.optional(),
    zero: unitChoiceSchema.shape.zero,
    signal,
    onProgress: callback.optional(),
  }),
  stack: z.object({ layout, grid: rasterInfo, result: z.object({ dates: z.array(z.unknown()) }) }),
  stackUnits,
  writeStackOptions: z.strictObject({
    units: stackUnits.optional(),
    geocode: geocodeOptionsSchema.optional(),
    overwrite: z.boolean().optional(),
  }),
  overwriteOptions: z.strictObject({ overwrite: z.boolean().optional() }),
  params: z.record(z.string(), z.unknown()),
  engine: z.custom(
    (value) => value instanceof Engine,
    'Expected the result of await createEngine()',
  ),
  engineOptions: z.strictObject({
    adapterIndex: z.int().nonnegative().optional(),
    useCpu: z.boolean().optional(),
    threadCount: z.int().min(0).max(1024).optional(),
    memoryBudgetBytes: z.number().positive().optional(),
    adapter: z.object({}).optional(),
    defaultLimits: z.boolean().optional(),
  }),
  openOptions: z.strictObject({
    dataset: z.string().optional(),
    headerless: z
      .strictObject({
        width: positiveInteger,
        height: positiveInteger.optional(),
        sampleType,
        byteOrder,
        headerBytes: z.int().nonnegative().optional(),
      })
      .optional(),
  }),
  correlateOptions: z.strictObject({
    gross: grossSourceSchema.optional(),
    mask: maskSchema.optional(),
    points: z
      .array(z.object({ name: z.string(), centre: createPairSchema(z.number()) }))
      .min(1)
      .max(MAX_WINDOWS)
      .optional(),
    signal,
    onProgress: callback.optional(),
    onBatch: callback.optional(),
    batchShape: createPairSchema(positiveInteger).optional(),
    batchesInFlight: positiveInteger.optional(),
  }),
};
