import { z } from 'zod';
import { CORRECTION_NAMES, type CorrectionName } from '../../model/correction';
import { postprocessOptionsSchema, type PostprocessOptions } from '../../model/postprocess-options';
import { InputError } from '../../core/errors';
import { formatBytes } from '../../core/format';
import { formatJson, readVersionedJson, pickKeys } from '../../core/json';
import { createTextFile, type OutputFile } from '../writers/output-file';
import { runConfigSchema, paramsSchema, replaceTypedArrays } from './run-config-schema';
import { savedMetadataSchema, type SavedMetadata } from './stored-metadata';
import { geocodeOptionsSchema, type GeocodeOptions } from '../../model/geocode-options';
import type { RunConfig } from '../../model/run-config';
import { type UnitChoice, unitChoiceSchema } from '../../model/unit-choice';

/** Room for a gross offset in each of 10 million windows. */
export const MAX_PARAMS_FILE_BYTES = 100_000_000;

export const PARAMS_FILE_NAME = 'driftscope-params.json';

/** All that decides a run's outputs, besides the images. */
export interface Settings extends RunConfig {
  readonly steps?: PostprocessOptions;
  readonly units?: UnitChoice;
  /** Present if rasters are written north-up. */
  readonly geocode?: GeocodeOptions;
  /** What the secondary is resampled by. */
  readonly correction?: CorrectionName;
  readonly metadata?: SavedMetadata;
}

const PARAMS_FILE = {
  format: 'driftscope-params',
  version: 1,
  noun: 'a parameters file saved by the web app',
  schema: runConfigSchema.extend({
    params: paramsSchema.prefault({}),
    steps: postprocessOptionsSchema.optional(),
    units: unitChoiceSchema.optional(),
    geocode: geocodeOptionsSchema.optional(),
    correction: z.enum(CORRECTION_NAMES).optional(),
    metadata: savedMetadataSchema.optional(),
  }),
};

/** The large values come last. */
const SETTING_KEYS = [
  'params',
  'units',
  'geocode',
  'correction',
  'metadata',
  'terrain',
  'prior',
  'steps',
  'gross',
  'points',
  'mask',
] as const;

/** The file that `--params` reads. It holds any gross offsets, points and mask itself. */
export function createParamsFile(name: string, settings: Settings): OutputFile {
  const { format, version } = PARAMS_FILE;
  const content = { format, version, ...pickKeys(settings, SETTING_KEYS) };
  return createTextFile(name, formatJson(replaceTypedArrays(content)));
}

/** Parameters that the file leaves out get their defaults. */
export function readParamsFile(name: string, text: string): Settings {
  if (text.length > MAX_PARAMS_FILE_BYTES) {
    throw new InputError(
      `${name} is over the limit of ${formatBytes(MAX_PARAMS_FILE_BYTES)}. Check that it is the right file.`,
    );
  }
  return readVersionedJson(name, text, PARAMS_FILE);
}
