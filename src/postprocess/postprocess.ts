// Runs the post-processing steps on an offset field: filters, masks, destriping, fits, smoothing and filling.

import { AXES, mapAxes, type AxisPair } from '../core/axes';
import { memoizeLastByValue } from '../core/memoize';
import { Status } from '../model/offset-field';
import type { RunRecord } from '../model/run-record';
import { recomputeStatuses } from '../model/significance';
import {
  fitWindows,
  assignNearestFits,
  subtractFits,
  countRequiredWindows,
  type Fit,
} from './surface-correction';
import {
  countQualityFlags,
  QualityFlag,
  maskInvalid,
  type FlaggedField,
  type QualityFlagName,
} from '../model/quality-flags';
import { estimateStripes, type Stripes } from './destripe';
import { fillGaps } from './fill-gaps';
import { applyFilters } from './filters';
import { computeBounds } from './fit-errors';
import { assessHealth, type HealthIssue } from './health';
import { createMedianTest } from './median-test';
import { MaskClass, classifyWindows } from './mask-polygons';
import { TERM_COUNTS, TERM_NAMES } from './robust-fit';
import { getWindowCentres, subsampleIndices } from './sampling';
import { createSmoother } from './smoothing';
import {
  hasStablePolygon,
  findStableWindows,
  summariseWindows,
  type AxisSummaries,
  type ClassifiedField,
} from './stable-ground';
import { Stencil } from './stripe-direction';
import type { PostprocessOptions } from '../model/postprocess-options';

/** A post-processed run. Offsets are NaN wherever the quality flag denotes no offset. */
export interface PostprocessResult extends ClassifiedField {
  /** Window counts by quality flag, before gaps were filled; `filled` counts those that were. */
  readonly counts: Readonly<Record<QualityFlagName, number>>;
  /** What destriping subtracted. */
  readonly stripes?: Stripes;
  readonly fits: readonly Fit[];
  /** The artifacts that remain after filters and corrections. */
  readonly health: readonly HealthIssue[];
  /** Of the offsets on stable ground, after every step. */
  readonly summary: AxisSummaries;
  /** Steps that were skipped, each with its reason. */
  readonly warnings: readonly string[];
}

export type MeasuredField = Pick<RunRecord, 'layout' | 'results'>;

/** The bands that post-processing reads. */
export const REQUIRED_BANDS = [
  'azimuth',
  'range',
  'snr',
  'peak',
  'azimuthVariance',
  'rangeVariance',
  'significance',
  'status',
  'onEdge',
] as const;

/** The bands that it reads where a run has them. */
export const OPTIONAL_BANDS = ['azimuthWindow', 'rangeWindow', 'disagreement'] as const;

const MAX_WINDOW_SIZE_SAMPLES = 1000;

/** The mean size of the given windows, which the method `adaptive` chooses for each. */
function computeMeanWindow({ layout, results }: MeasuredField, windows: Uint32Array): AxisPair {
  const sample = subsampleIndices(windows, MAX_WINDOW_SIZE_SAMPLES);
  return mapAxes((axis) => {
    const sizes = results[`${axis}Window`];
    const sum = sizes ? sample.reduce((total, index) => total + sizes[index], 0) : 0;
    return sum > 0 ? sum / sample.length : layout.window[axis];
  });
}

/** Results that came from ISCE have none. */
export function hasSignificance({ results }: MeasuredField): boolean {
  const first = results.status.findIndex((code) => code === Status.ok || code === Status.weak);
  return first >= 0 && !Number.isNaN(results.significance[first]);
}

function fitStableGround(
  fields: ClassifiedField,
  run: MeasuredField,
  maskClasses: Int16Array,
  { fit, regions: polygons = [] }: PostprocessOptions,
  warnings: string[],
): Fit[] {
  if (!fit) return [];
  const isPerRegion = fit.perRegion && hasStablePolygon(polygons);
  // One fit stands for the whole run, so it is judged beyond stable ground too.
  const centres = getWindowCentres(run.layout);
  const bounds = isPerRegion ? undefined : computeBounds(centres.azimuth, centres.range);
  const fitArea = (windows: Uint32Array, areaName: string) => {
    const window = computeMeanWindow(run, windows);
    const found = fitWindows(fields, run.layout, windows, fit, window, bounds);
    if (found) return [found];
    warnings.push(
      `No ${fit.model} was fitted to ${areaName}: it needs ${countRequiredWindows(fit.model)} good windows ` +
        `and has ${windows.length}. Enlarge it or choose a simpler model.`,
    );
    return [];
  };
  if (!isPerRegion) return fitArea(fields.stable, 'stable ground');
  const members = polygons.map((): number[] => []);
  for (const index of fields.stable) members[maskClasses[index] - 1].push(index);
  return polygons.flatMap(({ role, name }, region) =>
    role === 'stable'
      ? fitArea(Uint32Array.from(members[region]), `"${name}"`).map((found) => ({
          ...found,
          region,
        }))
      : [],
  );
}

/** `postprocess` for one run and changing options: the slow stages are cached between calls. */
export function createPostprocessor(
  run: MeasuredField,
): (options: PostprocessOptions) => PostprocessResult {
  const { layout, results } = run;
  const size = layout.kind === 'grid' ? layout.count : undefined;
  const canRethreshold = hasSignificance(run);
  const getStatuses = memoizeLastByValue((threshold?: number) =>
    threshold === undefined || !canRethreshold
      ? results.status
      : recomputeStatuses(results, threshold),
  );
  const runMedianTest = size && createMedianTest(results, size);
  const getResiduals = memoizeLastByValue((threshold?: number) =>
    runMedianTest?.(getStatuses(threshold)),
  );
  const smoothers = size && { azimuth: createSmoother(size), range: createSmoother(size) };
  const getMaskClasses = memoizeLastByValue((polygons: PostprocessOptions['regions'] = []) =>
    classifyWindows(layout, polygons),
  );
  const getFitLabels = memoizeLastByValue(
    (polygons: PostprocessOptions['regions'], fitted: number[]) =>
      assignNearestFits(layout, getMaskClasses(polygons), fitted),
  );

  return (options) => {
    const {
      minSignificance,
      maxMedianResidual,
      regions: polygons = [],
      smoothing,
      fillGaps: maxGap,
    } = options;
    const warnings: string[] = [];
    if (minSignificance !== undefined && !canRethreshold) {
      warnings.push('These results hold no significance, so its threshold was not applied.');
    }
    if (!size && (maxMedianResidual ?? smoothing ?? maxGap) !== undefined) {
      warnings.push('The median test, smoothing and filling need a grid, and were not applied.');
    }

    if (!size && options.destripe !== undefined) {
      warnings.push('Destriping needs a grid, and was not applied.');
    }
    if (options.maxDisagreement !== undefined && !results.disagreement) {
      warnings.push(
        'This run had no backward check, so the filter on disagreement was not applied.',
      );
    }

    const residuals = maxMedianResidual === undefined ? undefined : getResiduals(minSignificance);
    const flags = applyFilters(results, getStatuses(minSignificance), residuals, options);
    const maskClasses = getMaskClasses(polygons);
    for (let index = 0; index < flags.length; index++) {
      if (maskClasses[index] === MaskClass.excluded) flags[index] = QualityFlag.excluded;
    }
    const counts = countQualityFlags(flags);
    const stable = findStableWindows(flags, maskClasses, polygons);
    let fields: FlaggedField = {
      azimuth: maskInvalid(results.azimuth, flags),
      range: maskInvalid(results.range, flags),
      flags,
    };

    const field = { ...fields, stable };
    const isMarked = hasStablePolygon(polygons);
    const window = computeMeanWindow(run, stable);
    const stencil = layout.kind === 'grid' ? new Stencil(field, layout, window) : undefined;

    const stripes =
      stencil && options.destripe !== undefined
        ? estimateStripes(stencil, options.destripe, isMarked, warnings)
        : undefined;
    for (const axis of AXES)
      stripes?.[axis].forEach((value, index) => (field[axis][index] -= value));
    const fits = fitStableGround(field, run, maskClasses, options, warnings);
    if (options.fit?.subtract && fits.length > 0) {
      const fitted = fits.flatMap(({ region }) => region ?? []);
      subtractFits(
        fields,
        layout,
        fits,
        fits.length > 1 ? getFitLabels(polygons, fitted) : undefined,
      );
    }
    const health = assessHealth({ run, field, counts, isMarked, window, stencil });
    if (smoothers && smoothing) {
      fields = {
        azimuth: smoothers.azimuth(fields.azimuth, smoothing),
        range: smoothers.range(fields.range, smoothing),
        flags,
      };
    }
    if (size && maxGap) counts.filled = fillGaps(fields, size, maxGap);
    const isCorrected = Boolean(stripes ?? (options.fit?.subtract && fits.length > 0));
    return {
      ...fields,
      isCorrected,
      stable,
      counts,
      stripes,
      fits,
      health,
      summary: summariseWindows(fields, stable),
      warnings,
    };
  };
}

/** Filters, excludes, destripes, corrects, smooths and fills, in that order. The run is left as it was. */
export function postprocess(run: MeasuredField, options: PostprocessOptions): PostprocessResult {
  return createPostprocessor(run)(options);
}

/** What an export records beside processed fields, as JSON. */
export function describePostprocessing(
  options: PostprocessOptions,
  { counts, stripes, fits, summary, warnings }: PostprocessResult,
) {
  const fitTerms = options.fit && TERM_NAMES.slice(0, TERM_COUNTS[options.fit.model]);
  const destriping = stripes && { degrees: stripes.degrees, rms: stripes.rms };
  return { steps: options, counts, destriping, fitTerms, fits, stableGround: summary, warnings };
}
