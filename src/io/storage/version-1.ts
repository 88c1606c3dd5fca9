// Storage version 1, which held one pair ("work") and a copy of the image metadata in each run.
// These schemas parse its documents into current ones. The formats are frozen: do not edit the keys.
import { z } from 'zod';
import type { AxisPair } from '../../core/axes';
import {
  createDetachedAcquisition,
  isSameImage,
  mapSlots,
  type Acquisition,
} from '../../model/acquisition';
import type { GrossSource } from '../../model/gross-source';
import { pinsSchema } from '../../model/pin';
import { postprocessOptionsSchema } from '../../model/postprocess-options';
import type { RunConfig } from '../../model/run-config';
import { paramsSchema, runConfigSchema } from './run-config-schema';
import { overridesSchema, rasterInfoSchema, type ProjectDocument } from './stored-project';
import { runHeaderSchema, type RunHeader } from './stored-run';
import { IMAGE_ROLES } from '../../model/raster';
import { unitChoiceSchema } from '../../model/unit-choice';

// prettier-ignore
const BAND_NAMES = ['azimuth', 'range', 'snr', 'peak', 'azimuthVariance', 'rangeVariance', 'covariance', 'significance', 'coherence'];

/** Version 1 stored only the name of an image that had no run. Opening its files replaces this. */
const UNKNOWN_INFO = {
  format: 'unknown',
  width: 1,
  height: 1,
  sampleType: 'CFloat32',
  byteOrder: 'little',
} as const;

const imageSchema = z.strictObject({
  name: z.string().max(1000),
  fingerprint: z.string().min(1),
  likeness: z.string(),
  paths: z.array(z.string().max(4000)),
  sample: z.string().optional(),
  typed: overridesSchema,
});

const workSchema = z.strictObject({
  pairKey: z.string(),
  images: z.strictObject({ reference: imageSchema, secondary: imageSchema }).optional(),
  job: runConfigSchema,
  pins: pinsSchema,
  steps: postprocessOptionsSchema,
  units: unitChoiceSchema,
  shownRunId: z.string().optional(),
});

const grossSchema = z.union([runHeaderSchema.shape.gross.unwrap(), z.literal('per-window')]);

const headerSchema = runHeaderSchema
  .pick({ id: true, name: true, seconds: true, grossSource: true, layout: true })
  .extend({
    pairKey: z.string().optional(),
    whereKey: z.string().optional(),
    reference: rasterInfoSchema,
    secondary: rasterInfoSchema,
    params: paramsSchema,
    gross: grossSchema,
    givenGross: grossSchema,
  });

type Work = z.output<typeof workSchema>;
type Header = z.output<typeof headerSchema> & { readonly order: number };

function migrateHeader(header: Header, acquisitionIds: RunHeader['acquisitionIds']): RunHeader {
  const { id, name, seconds, grossSource, layout, params, order, pairKey, whereKey } = header;
  const perWindow = (['gross', 'givenGross'] as const).filter(
    (key) => header[key] === 'per-window',
  );
  return {
    id,
    name,
    seconds,
    grossSource,
    layout,
    acquisitionIds,
    createdAt: order,
    noData: mapSlots((slot) => header[slot].noData),
    config: { params },
    isImported: !pairKey,
    legacyConfigHash: whereKey,
    gross: header.gross === 'per-window' ? undefined : header.gross,
    givenGross: header.givenGross === 'per-window' ? undefined : header.givenGross,
    arrays: [
      ...BAND_NAMES.map((band) => ({ name: band, type: 'float32' as const })),
      ...['status', 'onEdge'].map((flag) => ({ name: flag, type: 'uint8' as const })),
      ...perWindow.map((key) => ({ name: key, type: 'int32x2' as const })),
    ],
  };
}

function migrateDocument(work: Work | undefined, headers: readonly Header[]): ProjectDocument {
  const images = work?.images;
  const lastHeader = headers.findLast(({ pairKey }) => pairKey);
  const own =
    images &&
    mapSlots((slot): Acquisition => {
      const { name, fingerprint, likeness, paths, sample, typed } = images[slot];
      const fileInfo = lastHeader?.[slot] ?? { ...UNKNOWN_INFO, name };
      return { id: fingerprint, contentId: likeness, paths, sample, fileInfo, overrides: typed };
    });
  const acquisitions = new Map(Object.values(own ?? {}).map((each) => [each.id, each]));
  const runs = headers.map((header) => {
    const ids = mapSlots((slot) => {
      const id = header.pairKey?.split('\n')[IMAGE_ROLES.indexOf(slot)];
      if (own && (id || isSameImage(own[slot], header[slot]))) return own[slot].id;
      const acquisition = { ...createDetachedAcquisition(header[slot]), ...(id && { id }) };
      acquisitions.set(acquisition.id, acquisition);
      return acquisition.id;
    });
    return migrateHeader(header, ids);
  });
  const document = { acquisitions: [...acquisitions.values()], runs, pairs: [] };
  if (!work) return document;
  const { job, pins, steps: postprocess, units, shownRunId } = work;
  // Work without images applied to the imported run that was shown.
  const selection = own
    ? mapSlots((slot) => own[slot].id)
    : ((runs.find(({ id }) => id === shownRunId) ?? runs.at(-1))?.acquisitionIds ?? {});
  const { params, gross, points } = job;
  const pair = { acquisitionIds: selection, gross, points, pins, postprocess, units, shownRunId };
  return { ...document, params, selection, pairs: [pair], isVersion1: true };
}

export const projectFileV1Schema = z
  .strictObject({ work: workSchema, link: z.string().max(20_000), runs: z.array(headerSchema) })
  .transform(({ work, link, runs }) => ({
    ...migrateDocument(
      work,
      runs.map((header, order) => ({ ...header, order })),
    ),
    link,
  }));

export const workRecordV1Schema = workSchema.transform((work) => migrateDocument(work, []));

export const runRecordV1Schema = z
  .object({ header: headerSchema, order: z.number() })
  .transform(({ header, order }) => migrateDocument(undefined, [{ ...header, order }]));

type Hashable = number | string | Iterable<Hashable>;

const float = new Float64Array(1);
const floatWords = new Int32Array(float.buffer);

const mixWord = (hash: number, word: number) => Math.imul(hash ^ word, 0x01000193);

function computeFnv1a(data: Hashable, hash = 0x811c9dc5): number {
  if (typeof data === 'number') {
    float[0] = data + 0;
    hash = mixWord(mixWord(hash, floatWords[0]), floatWords[1] ^ (floatWords[1] >>> 16));
  } else if (typeof data === 'string') {
    for (const character of data) hash = mixWord(hash, character.charCodeAt(0));
  } else for (const item of data) hash = computeFnv1a(item, hash);
  return hash;
}

// Version 1 hashed values in the order of their sorted keys. These lists fix that order, so that
// renaming a field of the model leaves the hash unchanged.
const listAxes = ({ azimuth, range }: AxisPair) => [azimuth, range];

function listGrossValues(gross: GrossSource): Hashable {
  if (gross.kind === 'bulk') return [gross.kind, listAxes(gross.shift)];
  if (gross.kind === 'file') return [gross.kind, gross.name, gross.offsets];
  if (!('grid' in gross)) return gross.kind;
  const { azimuth, columns, range, rows } = gross.grid;
  return [azimuth, columns, range, rows, gross.kind, gross.name];
}

/** A gross file can hold millions of offsets, and the hash is requested after every edit. */
const hashes = new WeakMap<object, number>();

/** Version 1's `whereKey`: a hash of `gross` and `points`. See `Run.legacyConfigHash`. */
export function hashGrossAndPoints({ gross, points }: RunConfig): string {
  const grossHash =
    gross && gross.kind !== 'constant'
      ? hashes.getOrInsertComputed(gross, () => computeFnv1a(listGrossValues(gross)))
      : 0;
  const pointsHash = points
    ? hashes.getOrInsertComputed(points, () =>
        computeFnv1a(points.map(({ centre, name }) => [listAxes(centre), name])),
      )
    : 0;
  return `${grossHash},${pointsHash}`;
}
