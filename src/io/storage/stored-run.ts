// The codec of a finished run: a JSON header and one blob of arrays. The header lists the arrays by
// name and type, so a reader skips bands that it does not know and fills missing ones with NaN.
import { z } from 'zod';
import { yieldToEventLoop } from '../../core/async';
import { AXES } from '../../core/axes';
import { InputError } from '../../core/errors';
import {
  ADAPTATION_BANDS,
  createPendingField,
  mapBands,
  RESULT_BANDS,
  STATUS_NAMES,
  type OffsetField,
} from '../../model/offset-field';
import type { PackedArrays, Run, RunField } from '../../model/run';
import type { WindowOffsets } from '../../model/run-record';
import { MAX_WINDOWS, windowCount } from '../../model/window-grid';
import { TERRAIN_PLANES } from '../../model/window-ground';
import { runConfigSchema } from './run-config-schema';
import { RUN_SUMMARY } from './run-summary-schema';
import { createPairSchema } from './pair-schema';

/** Little-endian; `int32x2` is an (azimuth, range) pair. */
const BYTES_PER_WINDOW = { float32: 4, float64: 8, uint8: 1, int32x2: 8 } as const;
const OPTIONAL_BANDS = [...ADAPTATION_BANDS, 'disagreement'] as const;
const GROSS_NAMES = ['gross', 'givenGross'] as const;
const PREDICTION_NAMES = ['geometric', 'prior'] as const;

const noDataSchema = RUN_SUMMARY.schema.shape.inputs.shape.reference.shape.noData;

const pointsSchema = z
  .strictObject({
    kind: z.literal('points'),
    window: createPairSchema(z.int().positive()),
    origins: z.array(createPairSchema(z.int())).min(1).readonly(),
    names: z.array(z.string()).optional(),
  })
  .refine(({ origins, names }) => !names || names.length === origins.length, 'each needs a name');

export const runHeaderSchema = z.object({
  id: z.string().max(100),
  name: z.string().max(1000),
  createdAt: z.number(),
  acquisitionIds: z.object({ reference: z.string().min(1), secondary: z.string().min(1) }),
  config: runConfigSchema,
  noData: z.object({ reference: noDataSchema, secondary: noDataSchema }),
  seconds: z.number().min(0).optional(),
  grossSource: z.string().optional(),
  gridId: z.string().optional(),
  isImported: z.boolean().optional(),
  legacyConfigHash: z.string().optional(),
  layout: z
    .discriminatedUnion('kind', [RUN_SUMMARY.schema.shape.grid, pointsSchema])
    .refine((layout) => windowCount(layout) <= MAX_WINDOWS, `over ${MAX_WINDOWS} windows`),
  /** Absent where `arrays` holds per-window offsets of that name. */
  gross: createPairSchema(z.number()).optional(),
  givenGross: createPairSchema(z.number()).optional(),
  /** In their order in the blob. */
  arrays: z.array(
    z.object({ name: z.string(), type: z.enum(['float32', 'float64', 'uint8', 'int32x2']) }),
  ),
});
export type RunHeader = Omit<z.output<typeof runHeaderSchema>, 'config'> & Pick<Run, 'config'>;

export interface StoredRun {
  readonly header: RunHeader;
  readonly arrays: Blob;
}

function listArrays({ field }: Run) {
  const { results } = field;
  return [
    ...[...RESULT_BANDS, ...OPTIONAL_BANDS].flatMap((name) =>
      results[name] ? { name, type: 'float32' as const, values: results[name] } : [],
    ),
    { name: 'status', type: 'uint8' as const, values: results.status },
    { name: 'onEdge', type: 'uint8' as const, values: results.onEdge },
    ...PREDICTION_NAMES.flatMap((name) =>
      AXES.flatMap((axis) =>
        field[name]
          ? { name: `${name}.${axis}`, type: 'float32' as const, values: field[name][axis] }
          : [],
      ),
    ),
    ...Object.entries(field.ground ?? {}).map(([name, values]) => ({
      name: `ground.${name}`,
      type: values instanceof Float64Array ? ('float64' as const) : ('float32' as const),
      values,
    })),
    ...GROSS_NAMES.flatMap((name) =>
      field[name] instanceof Int32Array
        ? { name, type: 'int32x2' as const, values: field[name] }
        : [],
    ),
  ];
}

export function encodeRunHeader(run: Run): RunHeader {
  const { id, name, createdAt, acquisitionIds, gridId, config, field } = run;
  const { noData, seconds, grossSource, isImported, legacyConfigHash } = run;
  const [gross, givenGross] = GROSS_NAMES.map((key) =>
    field[key] instanceof Int32Array ? undefined : field[key],
  );
  const arrays =
    run.packed?.descriptors ??
    listArrays(run).map((array) => ({ name: array.name, type: array.type }));
  const provenance = { createdAt, noData, seconds, grossSource, isImported, legacyConfigHash };
  const { layout } = field;
  return {
    id,
    name,
    acquisitionIds,
    gridId,
    config,
    ...provenance,
    layout,
    gross,
    givenGross,
    arrays,
  };
}

export async function encodeRun(run: Run): Promise<StoredRun> {
  if (run.packed) return { header: encodeRunHeader(run), arrays: run.packed.blob };
  const parts = [];
  for (const { values } of listArrays(run)) {
    parts.push(new Blob([values as Uint8Array<ArrayBuffer>]));
    // Yield between arrays: copying millions of cells in one task would block the main thread.
    await yieldToEventLoop();
  }
  return { header: encodeRunHeader(run), arrays: new Blob(parts) };
}

/** Throws if `arrays` does not match `header`. The pair of a stack stays packed, so `unpackField` checks it. */
export async function decodeRun({ header, arrays }: StoredRun, sourceName: string): Promise<Run> {
  const empty = new Int32Array();
  const { layout, gross = empty, givenGross = empty, arrays: descriptors, ...rest } = header;
  const field = { layout, gross, givenGross, results: createPendingField(0) };
  const run = { ...rest, status: 'done', field } as const;
  const packed = { blob: arrays, descriptors };
  return run.gridId
    ? { ...run, packed }
    : { ...run, field: await unpackField({ ...run, packed }, sourceName) };
}

export type PackedField = Pick<Run, 'name' | 'field'> & { readonly packed: PackedArrays };

/** `sourceName` is used in the error message. */
export async function unpackField(run: PackedField, sourceName = 'The stack'): Promise<RunField> {
  const { layout, gross, givenGross } = run.field;
  const { blob: arrays, descriptors } = run.packed;
  const createError = (cause: string) =>
    new InputError(
      `${sourceName}: the results of "${run.name}" are damaged (${cause}). Use another copy.`,
    );
  const count = windowCount(layout);
  let byteCount = 0;
  const slices = new Map(
    descriptors.map(({ name, type }) => [
      `${name} ${type}`,
      arrays.slice(byteCount, (byteCount += count * BYTES_PER_WINDOW[type])),
    ]),
  );
  if (arrays.size !== byteCount) throw createError(`${arrays.size} bytes instead of ${byteCount}`);
  const readArray = (name: string, type: keyof typeof BYTES_PER_WINDOW) => {
    const slice = slices.get(`${name} ${type}`);
    if (!slice) throw createError(`no ${type} array "${name}"`);
    return slice.arrayBuffer();
  };
  const status = new Uint8Array(await readArray('status', 'uint8'));
  if (status.some((code) => code >= STATUS_NAMES.length)) throw createError('an unknown status');
  const onEdge = new Uint8Array(await readArray('onEdge', 'uint8'));
  const buffers = await Promise.all(
    RESULT_BANDS.map(async (name) => slices.get(`${name} float32`)?.arrayBuffer()),
  );
  const bands = mapBands((_, index) =>
    buffers[index] ? new Float32Array(buffers[index]) : new Float32Array(count).fill(NaN),
  );
  const results: OffsetField = { ...bands, status, onEdge };
  for (const name of OPTIONAL_BANDS) {
    const slice = slices.get(`${name} float32`);
    if (slice) results[name] = new Float32Array(await slice.arrayBuffer());
  }
  const predictions: Partial<Record<(typeof PREDICTION_NAMES)[number], WindowOffsets>> = {};
  for (const name of PREDICTION_NAMES.filter((key) => slices.has(`${key}.azimuth float32`))) {
    predictions[name] = {
      azimuth: new Float32Array(await readArray(`${name}.azimuth`, 'float32')),
      range: new Float32Array(await readArray(`${name}.range`, 'float32')),
    };
  }
  const readGround = async () => {
    const readDegrees = async (name: string) =>
      new Float64Array(await readArray(`ground.${name}`, 'float64'));
    const planes: Partial<Record<(typeof TERRAIN_PLANES)[number], Float32Array>> = {};
    for (const name of TERRAIN_PLANES.filter((key) => slices.has(`ground.${key} float32`)))
      planes[name] = new Float32Array(await readArray(`ground.${name}`, 'float32'));
    return {
      latitude: await readDegrees('latitude'),
      longitude: await readDegrees('longitude'),
      ...planes,
    };
  };
  const readGross = async (name: string, value: RunField['gross']) =>
    value instanceof Int32Array ? new Int32Array(await readArray(name, 'int32x2')) : value;
  return {
    ...predictions,
    ...(slices.has('ground.latitude float64') && { ground: await readGround() }),
    layout,
    gross: await readGross('gross', gross),
    givenGross: await readGross('givenGross', givenGross),
    results,
  };
}
