// The codec of a project, shared by project files and browser storage. The schemas define the stored
// keys; the functions map them to and from the model. `version-1.ts` migrates older documents.
import { z } from 'zod';
import { readVersionedJson, pickKeys } from '../../core/json';
import type { Acquisition } from '../../model/acquisition';
import { pinsSchema } from '../../model/pin';
import { postprocessOptionsSchema } from '../../model/postprocess-options';
import { EMPTY_PAIR, EMPTY_PROJECT, getPairId, type Pair, type Project } from '../../model/project';
import { paramsSchema, replaceTypedArrays, runConfigSchema } from './run-config-schema';
import { RUN_SUMMARY } from './run-summary-schema';
import { encodeRunHeader, runHeaderSchema, type RunHeader } from './stored-run';
import { COMPONENTS } from '../../model/profile-definition';
import { CORRECTION_NAMES } from '../../model/correction';
import { geocodeOptionsSchema } from '../../model/geocode-options';
import { MAX_STACK_DATES, MAX_STACK_PAIRS } from '../../model/stack';
import { unitChoiceSchema } from '../../model/unit-choice';
import { createPairSchema } from './pair-schema';

const STORAGE_VERSION = 2;

const optionalNumber = z.number().optional();
const optionalString = z.string().optional();
const axisPairSchema = createPairSchema(z.number());
const selectionSchema = z.object({ reference: optionalString, secondary: optionalString });

export const rasterInfoSchema = RUN_SUMMARY.schema.shape.inputs.shape.reference.extend({
  isGroundRange: z.boolean().optional(),
  band: z.object({ index: z.int(), count: z.int(), name: optionalString }).optional(),
  acquisition: z
    .object({
      swath: optionalString,
      polarisation: optionalString,
      burst: z.object({ id: optionalNumber, nodeSeconds: z.number() }).optional(),
    })
    .optional(),
});

export const overridesSchema = rasterInfoSchema.pick({
  date: true,
  spacingMetres: true,
  incidenceDegrees: true,
  geolocation: true,
  noData: true,
  radar: true,
});

const acquisitionSchema = z.object({
  id: z.string().min(1),
  contentId: optionalString,
  aliases: z.array(z.string()).readonly().optional(),
  paths: z.array(z.string().max(4000)).readonly(),
  sample: optionalString,
  fileInfo: rasterInfoSchema,
  overrides: overridesSchema,
});

const pairSchema = z.object({
  acquisitionIds: selectionSchema,
  gross: runConfigSchema.shape.gross,
  points: runConfigSchema.shape.points.unwrap().readonly().optional(),
  mask: runConfigSchema.shape.mask,
  terrain: runConfigSchema.shape.terrain,
  prior: runConfigSchema.shape.prior,
  pins: pinsSchema,
  postprocess: postprocessOptionsSchema,
  profile: z
    .object({
      from: axisPairSchema,
      to: axisPairSchema,
      component: z.enum(COMPONENTS),
      fitsDiscontinuity: z.boolean(),
      pixelSize: createPairSchema(z.number().positive()),
      width: optionalNumber,
      at: optionalNumber,
      gap: optionalNumber,
      span: optionalNumber,
    })
    .optional(),
  units: unitChoiceSchema,
  geocode: geocodeOptionsSchema.optional(),
  correction: z.enum(CORRECTION_NAMES).optional(),
  shownRunId: optionalString,
});

const idsSchema = z.array(z.string()).max(MAX_STACK_PAIRS).readonly();

const stackSchema = z.object({
  id: z.string().min(1).max(100),
  acquisitionIds: z.array(z.string()).max(MAX_STACK_DATES).readonly(),
  network: z.object({
    rule: z.union([
      z.object({ kind: z.enum(['sequential', 'days']), count: z.int().positive() }),
      z.object({ kind: z.literal('single') }),
    ]),
    addedPairIds: idsSchema,
    droppedPairIds: idsSchema,
    droppedDateIds: idsSchema,
  }),
  settingsPairId: z.string(),
});

/** Every part is optional, because browser storage splits a project over several documents. */
const documentSchema = z.object({
  params: paramsSchema.optional(),
  selection: selectionSchema.optional(),
  acquisitions: z.array(acquisitionSchema).default([]),
  pairs: z.array(pairSchema).default([]),
  runs: z.array(runHeaderSchema).default([]),
  stacks: z.array(stackSchema).optional(),
  /** The view and layers, as a URL fragment. */
  link: z.string().max(20_000).optional(),
});
export type ProjectDocument = Omit<z.output<typeof documentSchema>, 'runs'> & {
  runs: RunHeader[];
  /** Set by the migration. Version 1 stored overrides with each pair, not with the acquisition. */
  isVersion1?: true;
};

export interface DocumentFormat {
  readonly format: string;
  readonly noun: string;
  /** Parses version 1 of this format into the current document. */
  readonly version1Schema: z.ZodType<ProjectDocument>;
}

export function writeDocument(format: string, document: Partial<ProjectDocument>): string {
  return JSON.stringify(replaceTypedArrays({ format, version: STORAGE_VERSION, ...document }));
}

/** Reads a document of any version up to `STORAGE_VERSION`. */
export function readDocument(name: string, text: string, format: DocumentFormat): ProjectDocument {
  const selectSchema = (version: number): z.ZodType<ProjectDocument> =>
    version === 1 ? format.version1Schema : documentSchema;
  return readVersionedJson(name, text, {
    ...format,
    version: STORAGE_VERSION,
    schema: selectSchema,
  });
}

export function encodeAcquisition(acquisition: Acquisition): z.output<typeof acquisitionSchema> {
  return pickKeys(acquisition, acquisitionSchema.keyof().options);
}

export function encodePair(pair: Pair): z.output<typeof pairSchema> {
  return pickKeys(pair, pairSchema.keyof().options);
}

export function encodeProject(project: Project): ProjectDocument {
  return {
    params: project.params,
    selection: project.selection,
    acquisitions: [...project.acquisitions.values()].map(encodeAcquisition),
    pairs: [...project.pairs.values()].map(encodePair),
    runs: project.runs.map(encodeRunHeader),
    ...(project.stacks.size > 0 && { stacks: [...project.stacks.values()] }),
  };
}

/** `runs` are the decoded runs of `document`. Each gets an empty pair if `document` has none for it. */
export function decodeProject(document: ProjectDocument, runs: Project['runs']): Project {
  const { params = EMPTY_PROJECT.params, selection = {}, acquisitions } = document;
  const pairs = [
    ...runs.map(({ acquisitionIds }) => ({ ...EMPTY_PAIR, acquisitionIds })),
    ...document.pairs,
  ];
  return {
    params,
    selection,
    acquisitions: new Map(acquisitions.map((acquisition) => [acquisition.id, acquisition])),
    pairs: new Map(pairs.map((pair) => [getPairId(pair.acquisitionIds), pair])),
    runs,
    stacks: new Map(document.stacks?.map((stack) => [stack.id, stack])),
  };
}

/** Joins documents. Of two acquisitions with one id, the later one is used. */
export function mergeDocuments(documents: readonly ProjectDocument[]): ProjectDocument {
  const runs = documents.flatMap((document) => document.runs);
  const acquisitions = new Map<string, ProjectDocument['acquisitions'][number]>();
  for (const acquisition of documents.flatMap((document) => document.acquisitions)) {
    // Version 1 stored `fileInfo` with the runs only.
    const earlier = acquisition.fileInfo.format === 'unknown' && acquisitions.get(acquisition.id);
    acquisitions.set(acquisition.id, {
      ...acquisition,
      fileInfo: (earlier || acquisition).fileInfo,
    });
  }
  // Version 1 stored the settings of imported results in the draft pair.
  const pairs = documents
    .flatMap((document) => document.pairs)
    .map((pair) => {
      const run = !getPairId(pair.acquisitionIds) && runs.find(({ id }) => id === pair.shownRunId);
      return run ? { ...pair, acquisitionIds: run.acquisitionIds } : pair;
    });
  return { acquisitions: [...acquisitions.values()], pairs, runs };
}
