import manifest from '../../../package.json' with { type: 'json' };
import type { HealthIssue } from '../../postprocess/health';
import { describePostprocessing, type PostprocessResult } from '../../postprocess/postprocess';
import {
  hasPostprocessing,
  NO_POSTPROCESSING,
  type PostprocessOptions,
} from '../../model/postprocess-options';
import type { GeocodeOptions } from '../../model/geocode-options';
import { formatJson } from '../../core/json';
import { countStatuses } from '../../model/offset-field';
import { countQualityFlags, type FlaggedField } from '../../model/quality-flags';
import type { RunRecord } from '../../model/run-record';
import { windowCentre, windowCount } from '../../model/window-grid';
import { computeUnitBasis } from '../../geometry/unit-basis';
import type { MaskPart } from '../../model/pixel-mask';
import { describeMask } from '../masks/describe-mask';
import { createTextFile, type OutputFile } from './output-file';

export const SUMMARY_FORMAT = 'driftscope-run';
export const SUMMARY_VERSION = 1;

export const OFFSET_CONVENTION =
  'An offset is the position in the secondary minus that in the reference.';

/** How the exported values derive from a `RunRecord`. */
export interface Provenance {
  /** The images as they were named on the command line. */
  readonly paths?: { readonly reference: string; readonly secondary: string };
  /** The result of `describeGross`. */
  readonly grossSource?: string;
  /** That of the run's `RunConfig`. */
  readonly mask?: readonly MaskPart[];
  readonly steps?: PostprocessOptions;
  /** Resamples a raster onto a north-up grid. */
  readonly geocode?: GeocodeOptions;
  /** The run after `steps`. */
  readonly processed?: PostprocessResult;
  readonly health?: readonly HealthIssue[];
  /** The run minus `subtracted`, which is exported instead of the run's own offsets. */
  readonly difference?: { readonly fields: FlaggedField; readonly subtracted: RunRecord };
}

/** The label of an exported difference, with what identifies the subtracted run. */
export function describeDifference({ reference, secondary, params }: RunRecord) {
  return {
    description: 'The values are the offsets of this run minus those of the subtracted run.',
    subtracted: { reference: reference.name, secondary: secondary.name, params },
  };
}

/** `NAME.json`: the inputs, every parameter, the grid and the count of each status. */
export function createRunSummaryFile(
  { reference, secondary, params, terrain, layout, gross, ground, results }: RunRecord,
  name: string,
  {
    paths,
    grossSource,
    mask,
    steps = NO_POSTPROCESSING,
    processed,
    health,
    difference,
    geocode,
  }: Provenance,
  fileBytes?: number,
): OutputFile {
  const summary = {
    format: SUMMARY_FORMAT,
    version: SUMMARY_VERSION,
    driftscope: manifest.version,
    convention: OFFSET_CONVENTION,
    difference: difference && {
      ...describeDifference(difference.subtracted),
      counts: countQualityFlags(difference.fields.flags),
    },
    params,
    terrain,
    windows: windowCount(layout),
    grid: layout.kind === 'grid' ? { ...layout, firstCentre: windowCentre(layout, 0) } : undefined,
    gross: { source: grossSource, constant: gross instanceof Int32Array ? undefined : gross },
    mask: describeMask(mask, reference),
    counts: countStatuses(results.status),
    health,
    processing:
      processed && hasPostprocessing(steps) ? describePostprocessing(steps, processed) : undefined,
    unitBasis: computeUnitBasis({ reference, secondary, ground }),
    geocode,
    fileBytes,
    inputs: {
      reference: { path: paths?.reference, ...reference },
      secondary: { path: paths?.secondary, ...secondary },
    },
  };
  return createTextFile(`${name}.json`, formatJson(summary));
}
