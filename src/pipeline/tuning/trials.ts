import { AXES, pair, mapAxes, ZERO, subtractPairs, type AxisPair } from '../../core/axes';
import { InputError } from '../../core/errors';
import { intersectRects, createRect, type Rect } from '../../core/rect';
import { computeMedian } from '../../core/statistics';
import type { Engine } from '../../engine/engine';
import { correlateWindows } from '../run-pair';
import type { Params } from '../../model/parameter-table';
import { countStatuses, Status } from '../../model/offset-field';
import type { RunRecord } from '../../model/run-record';
import { createPoints, windowCount, type WindowPoints } from '../../model/window-grid';
import { computeGroundSpacing } from '../../geometry/units';
import { getBounds, getSize, type ImagePair, type RasterInfo } from '../../model/raster';
import { getCentreBounds, distributePositions } from './sample-positions';
import { planLayout, type RunConfig } from '../../model/run-config';

const SAMPLE_WINDOWS = 256;
/** A software adapter is about a thousand times slower. */
const SOFTWARE_SAMPLE_WINDOWS = 48;
/** Reading this much of each image takes about a tenth of a second, however large the files are. */
const MAX_PIXELS_READ = 24e6;
const MIN_BANDS = 4;
/** The web app's overhead on the engine's time, for starting a run and receiving its results. */
const PAGE_SECONDS = 0.03;

/** The pair and configuration on which parameters are tried. */
export interface TrialContext {
  readonly engine: Engine;
  readonly images: ImagePair;
  readonly config: RunConfig;
  readonly signal?: AbortSignal;
  /** How many sample windows to try. Chosen for the adapter if absent. */
  readonly samples?: number;
}

/** How one set of parameters did on the sample windows. */
export interface Trial {
  readonly params: Params;
  /** The fraction that is `ok`, of the windows that have data. */
  readonly okFraction: number;
  /** The median sigma of those, on the worse axis. */
  readonly precisionPx: number;
  /** The window's size on the ground, if the spacing is known. */
  readonly groundMetres?: AxisPair;
  /** Of the full run. */
  readonly windows: number;
  readonly seconds: number;
}

/** The part of the reference that the windows and their search areas cover. */
function getRegion(config: RunConfig, reference: RasterInfo): Rect {
  const whole = getBounds(reference);
  const { search } = config.params;
  const layout = tryPlanLayout({ params: config.params }, reference);
  if (layout?.kind !== 'grid') return whole;
  const { start, skip, count, window } = layout;
  const covered = createRect(
    subtractPairs(start, search),
    mapAxes((axis) => count[axis] * skip[axis] + window[axis] + 2 * search[axis]),
  );
  return intersectRects(whole, covered) ?? whole;
}

function tryPlanLayout(config: RunConfig, reference: RasterInfo) {
  try {
    return planLayout(config, reference);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

export function fitsIn(reference: RasterInfo, { window, search }: Params): boolean {
  return AXES.every((axis) => window[axis] + 2 * search[axis] <= getSize(reference)[axis]);
}

/** Centres that suit all the candidates, in a few bands of lines so that little of a file is read. */
export function sampleCentres(
  { engine, images, config, samples }: TrialContext,
  candidates: readonly Params[],
): AxisPair[] {
  const getMaxSize = (name: 'window' | 'search') =>
    mapAxes((axis) => Math.max(...candidates.map((params) => params[name][axis])));
  const [window, search] = [getMaxSize('window'), getMaxSize('search')];
  const { info } = images.reference;
  const bandPixels = info.width * (window.azimuth + 2 * search.azimuth);
  const isSmall = info.width * info.height <= MAX_PIXELS_READ;
  const count = samples ?? (engine.adapter.isSoftware ? SOFTWARE_SAMPLE_WINDOWS : SAMPLE_WINDOWS);
  const bands = isSmall ? count : Math.max(MIN_BANDS, Math.floor(MAX_PIXELS_READ / bandPixels));
  return distributePositions(
    getCentreBounds(getRegion(config, info), { window, search }),
    count,
    bands,
  );
}

export function correlateSample(
  { engine, images, config, signal }: TrialContext,
  centres: readonly AxisPair[],
  params: Params,
): Promise<RunRecord<WindowPoints>> {
  return correlateWindows(engine, images, config, createPoints(centres, params.window), {
    params,
    signal,
  });
}

/** The size and predicted time of the full run; NaN if it cannot be run. */
export async function predictCost(
  { engine, images, config, signal }: TrialContext,
  params: Params,
) {
  const layout = tryPlanLayout({ params, points: config.points }, images.reference.info);
  if (!layout) return { windows: NaN, seconds: NaN };
  const windows = windowCount(layout);
  // Offsets that vary from window to window cost more, whatever their values.
  const varies = config.gross && config.gross.kind !== 'constant' && config.gross.kind !== 'bulk';
  const gross = varies ? new Int32Array(2 * windows) : ZERO;
  return {
    windows,
    seconds:
      PAGE_SECONDS + (await engine.predictSeconds({ images, params, layout, gross }, { signal })),
  };
}

export function scoreQuality({
  params,
  results,
  reference,
}: RunRecord): Omit<Trial, 'windows' | 'seconds'> {
  const { ok, weak, edge, ambiguous, mixed } = countStatuses(results.status);
  const sigmas = results.azimuthVariance.map((variance, index) =>
    results.status[index] === Status.ok
      ? Math.sqrt(Math.max(variance, results.rangeVariance[index]))
      : NaN,
  );
  const spacing = computeGroundSpacing(reference);
  const { window } = params;
  return {
    params,
    okFraction: ok / (ok + weak + edge + ambiguous + mixed || 1),
    precisionPx: computeMedian(sigmas),
    groundMetres: spacing && pair(spacing.azimuth * window.azimuth, spacing.range * window.range),
  };
}
