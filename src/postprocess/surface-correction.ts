import { AXES, mapAxes, type Axis, type AxisPair } from '../core/axes';
import { formatFixed } from '../core/format';
import { computeSummary, type Summary } from '../core/statistics';
import type { WindowLayout } from '../model/window-grid';
import type { FlaggedField } from '../model/quality-flags';
import { computeBounds, estimateFitErrors, type Bounds } from './fit-errors';
import { propagateLabels } from './mask-polygons';
import { evaluatePolynomial, fitRobustSurface, TERM_COUNTS } from './robust-fit';
import { gatherValues, subsampleIndices, getWindowCentres } from './sampling';
import { DEFAULT_TOLERANCE_PX, type FitModel } from '../model/postprocess-options';

/** With this many, the fit's error is 2% of one window's, and more do not improve it visibly. */
const MAX_FIT_WINDOWS = 10_000;
const WINDOWS_PER_TERM = 3;

/** Where the fitted surface is compared with the tolerance, as fractions of the judged area's sides. */
const JUDGED_FRACTIONS = [0, 0.25, 0.5, 0.75, 1];

/** How a misregistration compares with a tolerance, with 95% confidence. From best to worst. */
const VERDICTS = ['within', 'cannot tell', 'outside'] as const;
export type Verdict = (typeof VERDICTS)[number];

const findWorstVerdict = (judged: readonly { readonly verdict: Verdict }[]) =>
  VERDICTS.findLast((verdict) => judged.some((each) => each.verdict === verdict))!;

interface AxisFit {
  /** Of `TERM_NAMES`, giving pixels. */
  readonly coefficients: readonly number[];
  /** Of `coefficients`. They allow for overlapping windows. */
  readonly standardErrors: readonly number[];
  readonly residual: Summary;
  /** The fitted surface, in pixels, at the position that decides `verdict`. */
  readonly misregistration: { readonly value: number; readonly standardError: number };
  readonly verdict: Verdict;
}

export interface Fit extends Readonly<Record<Axis, AxisFit>> {
  /** An index into `PostprocessOptions.regions`; absent if the fit is over all stable ground. */
  readonly region?: number;
  readonly windows: number;
  /** In pixels. */
  readonly tolerance: number;
  /** The worse of the two axes' verdicts. */
  readonly verdict: Verdict;
}

export function countRequiredWindows(model: FitModel): number {
  return WINDOWS_PER_TERM * TERM_COUNTS[model];
}

/** Scheffé's 95% bounds, in standard errors: noise has many positions at which to exceed a tolerance. */
const OUTSIDE_SIGMAS: Record<FitModel, number> = { constant: 2, plane: 2.8, quadratic: 3.55 };

function assessMisregistration(
  value: number,
  standardError: number,
  tolerance: number,
  model: FitModel,
): Verdict {
  if (Math.abs(value) + 2 * standardError <= tolerance) return 'within';
  return Math.abs(value) - OUTSIDE_SIGMAS[model] * standardError > tolerance
    ? 'outside'
    : 'cannot tell';
}

/**
 * Fits both axes over the given windows, or undefined if they are too few. `window` is the size of
 * those that were used. The fit is judged over `bounds`, by default those of `windows`.
 */
export function fitWindows(
  fields: FlaggedField,
  layout: WindowLayout,
  windows: Uint32Array,
  { model, tolerance = DEFAULT_TOLERANCE_PX }: { model: FitModel; tolerance?: number },
  window: AxisPair,
  bounds?: Bounds,
): Fit | undefined {
  if (windows.length < countRequiredWindows(model)) return undefined;
  const used = subsampleIndices(windows, MAX_FIT_WINDOWS);
  const centres = getWindowCentres(layout);
  const rows = gatherValues(centres.azimuth, used);
  const columns = gatherValues(centres.range, used);
  const area = bounds ?? computeBounds(rows, columns);
  const positions = JUDGED_FRACTIONS.flatMap((azimuth) =>
    JUDGED_FRACTIONS.map((range) =>
      mapAxes(
        (axis) => area[axis].min + { azimuth, range }[axis] * (area[axis].max - area[axis].min),
      ),
    ),
  );
  const fitAxis = (axis: Axis): AxisFit => {
    const values = gatherValues(fields[axis], used);
    const coefficients = fitRobustSurface({ rows, columns, values }, model);
    const residuals = values.map(
      (value, position) =>
        value - evaluatePolynomial(coefficients, rows[position], columns[position]),
    );
    const residual = computeSummary(residuals);
    const { standardErrors, computeSurfaceError } = estimateFitErrors(
      { rows, columns, values: residuals },
      coefficients.length,
      window,
      area,
    );
    const judged = positions.map((position) => {
      const value = evaluatePolynomial(coefficients, position.azimuth, position.range);
      const standardError = computeSurfaceError(position);
      return {
        value,
        standardError,
        verdict: assessMisregistration(value, standardError, tolerance, model),
      };
    });
    const worst = findWorstVerdict(judged);
    const [{ verdict, ...misregistration }] = judged
      .filter((each) => each.verdict === worst)
      .sort((a, b) => Math.abs(b.value) - Math.abs(a.value));
    return { coefficients, standardErrors, residual, misregistration, verdict };
  };
  const [azimuth, range] = AXES.map(fitAxis);
  const verdict = findWorstVerdict([azimuth, range]);
  return { windows: windows.length, azimuth, range, tolerance, verdict };
}

export function formatMisregistration({
  misregistration: { value, standardError },
}: AxisFit): string {
  return `${formatFixed(value, 4)} ± ${formatFixed(standardError, 4)}`;
}

/** The verdict of a fit, as a sentence. */
export function describeVerdict({ verdict, tolerance }: Fit): string {
  return verdict === 'cannot tell'
    ? `Cannot tell whether the misregistration is within the tolerance of ${tolerance} px.`
    : `The misregistration is ${verdict} the tolerance of ${tolerance} px.`;
}

/** For each window, one more than the index of the fit of the nearest fitted region. */
export function assignNearestFits(
  layout: WindowLayout,
  maskClasses: Int16Array,
  fittedRegions: readonly number[],
): Int16Array {
  const fitByLabel = new Int16Array(Math.max(...fittedRegions) + 2);
  fittedRegions.forEach((region, fit) => (fitByLabel[region + 1] = fit + 1));
  const seeds = maskClasses.map((label) =>
    label > 0 && label < fitByLabel.length ? fitByLabel[label] : 0,
  );
  return propagateLabels(layout, seeds);
}

/** Subtracts in place. `fitLabels`, from `assignNearestFits`, chooses among several fits. */
export function subtractFits(
  fields: FlaggedField,
  layout: WindowLayout,
  fits: readonly Fit[],
  fitLabels?: Int16Array,
): void {
  const { azimuth: rows, range: columns } = getWindowCentres(layout);
  for (const axis of AXES) {
    const values = fields[axis];
    const surfaces = fits.map((fit) => fit[axis].coefficients);
    for (let index = 0; index < values.length; index++) {
      values[index] -= evaluatePolynomial(
        surfaces[fitLabels ? fitLabels[index] - 1 : 0],
        rows[index],
        columns[index],
      );
    }
  }
}
