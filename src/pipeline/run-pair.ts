// A run of one pair: resolve the configuration, centre each search, correlate. Offsets are in the
// reference's pixels. The web app, the CLI and the library all go through `planCorrelation`.
import {
  mapAxes,
  ZERO,
  addPairs,
  subtractPairs,
  roundPair,
  isZeroPair,
  type AxisPair,
} from '../core/axes';
import { InputError } from '../core/errors';
import { getPairInfo, type ImagePair } from '../model/raster';
import type { Engine } from '../engine/engine';
import { shiftDetail, type Inspection } from '../engine/inspection';
import type { PairMasks } from '../engine/masking';
import type { Params } from '../model/parameter-table';
import { gatherBatches, type RunOptions } from '../engine/request';
import type { OffsetField } from '../model/offset-field';
import type { OffsetGrid } from '../model/offset-grid';
import type { RunRecord, WindowOffsets } from '../model/run-record';
import {
  getGrossOffset,
  windowCount,
  roundOffsets,
  type GrossOffsets,
  type WindowLayout,
} from '../model/window-grid';
import { checkShapeTerrain } from '../geometry/terrain-model';
import { findWindowGround } from '../geometry/locate-windows';
import { checkPairSampling, computeCoordinateShift, hasEqualSampling } from '../geometry/alignment';
import { findOffsetField } from './gross/offset-search';
import { computePriorOffsets } from './gross/prior-offsets';
import { trackField } from './gross/track-field';
import { expandGrossFile, sampleGrossGrid } from './gross/explicit-offsets';
import { needsCentring } from '../model/gross-source';
import { planLayout, type RunConfig } from '../model/run-config';
import { createPairMasks, planLattice, sampleOnLattice, type PlannedMask } from './pair-masks';
import { assignWindows, type Partition, type SearchCentres } from './partition/assign-windows';
import { listBurstPairs, type BurstPair } from './partition/burst-pairs';
import { inspectPartition, streamPartition } from './partition/run-partition';
import { resolveRunConfig, type ResolvedRunConfig } from './resolve-run-config';

/** A run before it has results. */
export type WindowPlan<Layout extends WindowLayout = WindowLayout> = Omit<
  RunRecord<Layout>,
  'results'
> & {
  readonly mask?: PlannedMask;
  /** In place of `mask`, where the caller has already located it in both images. */
  readonly masks?: PairMasks;
  /** Set if the pair is resampled, or correlated burst by burst. */
  readonly partition?: Partition;
};

export interface CorrelateWindowsOptions extends RunOptions {
  /** Parameters to try in place of `config.params`, around the gross offsets of `config`. */
  readonly params?: Params;
}

interface SelectedGross extends SearchCentres {
  readonly givenGross: GrossOffsets;
  /** `gross` for any position, where it varies. Only a mask needs it. */
  getGrid?(this: void): OffsetGrid;
}

async function selectGross(
  engine: Engine,
  images: ImagePair,
  config: RunConfig,
  layout: WindowLayout,
  prior: WindowOffsets | undefined,
  { params = config.params, signal }: Pick<CorrelateWindowsOptions, 'params' | 'signal'>,
): Promise<SelectedGross> {
  const { gross: source = { kind: 'constant' } } = config;
  const constant = params.grossOffset;
  const predicted = { gross: prior ? roundOffsets(prior) : ZERO, givenGross: ZERO, isTotal: false };
  const createTotal = (gross: GrossOffsets, givenGross = gross, getGrid?: () => OffsetGrid) => ({
    gross,
    givenGross,
    getGrid,
    isTotal: true,
  });
  // A constant of zero means no gross offset, as in ISCE, and must not undo the geometric one.
  const fixed = isZeroPair(constant) ? predicted : createTotal(constant);
  switch (source.kind) {
    case 'predicted':
      return predicted;
    case 'constant':
      return fixed;
    case 'bulk':
      return createTotal(needsCentring(source.shift, params) ? source.shift : constant, constant);
    case 'file': {
      const { info } = images.reference;
      const ownLayout = planLayout(config, info);
      const expand = (windows: WindowLayout) => expandGrossFile(source.offsets, ownLayout, windows);
      return createTotal(expand(layout), undefined, () => sampleOnLattice(info, expand));
    }
    case 'tie-points':
    case 'result':
      return createTotal(sampleGrossGrid(source.grid, layout), undefined, () => source.grid);
    case 'auto': {
      // The search from coarse to fine compares the images as they are stored.
      if (!hasEqualSampling(getPairInfo(images))) return predicted;
      const field = await findOffsetField(engine, images, signal, config.mask);
      if (!field) return fixed;
      const gross = await trackField({ engine, images, signal }, field, layout, params);
      return createTotal(gross ?? constant, constant, () => field.grid);
    }
  }
}

/** Centres the search of any windows as a run of the resolved `config` would. */
export async function planWindows<Layout extends WindowLayout>(
  engine: Engine,
  images: ImagePair,
  config: RunConfig,
  layout: Layout,
  options: Pick<CorrelateWindowsOptions, 'params' | 'signal'> & {
    /** In place of those of `images`. */
    readonly burstPairs?: readonly BurstPair[];
  } = {},
): Promise<WindowPlan<Layout>> {
  const infos = getPairInfo(images);
  checkPairSampling(infos.reference, infos.secondary);
  const pairs = options.burstPairs ?? (await listBurstPairs(engine, images, options.signal));
  const prior = images.prior && (await computePriorOffsets(images, images.prior, layout));
  const selected = await selectGross(engine, images, config, layout, prior, options);
  const partition = pairs && assignWindows(pairs, layout, selected);
  const { gross } = partition ?? selected;
  const planMaskShift = async () => {
    if (images.prior && !selected.isTotal) {
      const lattice = planLattice(infos.reference);
      const offsets = roundOffsets(await computePriorOffsets(images, images.prior, lattice));
      return sampleOnLattice(infos.reference, () => offsets);
    }
    const shift = selected.getGrid?.() ?? getGrossOffset(selected.gross, 0);
    if (!pairs || !partition?.geometric || !selected.isTotal) return shift;
    return sampleOnLattice(infos.reference, (lattice) => {
      const total = 'rows' in shift ? sampleGrossGrid(shift, lattice) : shift;
      return assignWindows(pairs, lattice, { gross: total, isTotal: true }).gross as Int32Array;
    });
  };
  return {
    ...infos,
    params: options.params ?? config.params,
    layout,
    gross,
    givenGross: selected.givenGross,
    ...(partition?.geometric && { geometric: partition.geometric }),
    ...(prior && { prior }),
    mask: config.mask?.length ? { parts: config.mask, gross: await planMaskShift() } : undefined,
    partition,
  };
}

/**
 * The engine works in each image's own pixels. Everything above it works in the reference's, in
 * which the difference between two geocoded extents is no offset.
 */
function createAlignedRequest(
  images: ImagePair,
  { params, layout, gross, reference, secondary, mask, masks }: WindowPlan,
) {
  const shift = computeCoordinateShift(reference, secondary);
  const whole = roundPair(shift);
  const isAligned = isZeroPair(shift);
  const shiftGross = () =>
    gross instanceof Int32Array
      ? gross.map((value, index) => value + (index % 2 ? whole.range : whole.azimuth))
      : addPairs(gross, whole);
  return {
    request: {
      images,
      params,
      layout,
      gross: isAligned ? gross : shiftGross(),
      masks: masks ?? (mask && createPairMasks(mask, reference, whole)),
    },
    shift: isAligned ? undefined : shift,
  };
}

/** Correlates planned windows for `onBatch`, and keeps no copy of their results. */
export function streamPlan(
  engine: Engine,
  images: ImagePair,
  plan: WindowPlan,
  options: RunOptions,
): Promise<void> {
  const { request, shift } = createAlignedRequest(images, plan);
  if (plan.partition) return streamPartition(engine, request, plan.partition, options);
  const removeShift = (results: OffsetField): OffsetField =>
    shift
      ? {
          ...results,
          azimuth: results.azimuth.map((value) => value - shift.azimuth),
          range: results.range.map((value) => value - shift.range),
        }
      : results;
  return engine.stream(request, {
    ...options,
    onBatch: (batch) => options.onBatch?.({ ...batch, results: removeShift(batch.results) }),
  });
}

export async function correlatePlan<Layout extends WindowLayout>(
  engine: Engine,
  images: ImagePair,
  plan: WindowPlan<Layout>,
  options: RunOptions,
): Promise<RunRecord<Layout>> {
  const results = await gatherBatches(windowCount(plan.layout), options, (all) =>
    streamPlan(engine, images, plan, all),
  );
  const { mask: _mask, masks: _masks, partition: _partition, ...record } = plan;
  return { ...record, results };
}

/** Correlates any windows for a resolved `config`, such as a patch of its grid or the samples of a sweep. */
export async function correlateWindows<Layout extends WindowLayout>(
  engine: Engine,
  images: ImagePair,
  config: RunConfig,
  layout: Layout,
  options: CorrelateWindowsOptions = {},
): Promise<RunRecord<Layout>> {
  const plan = await planWindows(engine, images, config, layout, options);
  return correlatePlan(engine, images, plan, options);
}

/** Resolves `config` and plans all of its windows, without their ground. */
async function planCorrelation(
  engine: Engine,
  images: ImagePair,
  config: RunConfig,
  signal?: AbortSignal,
): Promise<{ readonly config: ResolvedRunConfig; readonly plan: WindowPlan }> {
  // The layout comes first, so that invalid parameters fail before any GPU work.
  const layout = planLayout(config, images.reference.info);
  if (!images.terrain)
    checkShapeTerrain(images.reference.info, [...(config.points ?? []), ...(config.mask ?? [])]);
  // The run's kernels compile during the search for gross offsets. The run reports any failure.
  if (!engine.adapter.isSoftware)
    engine.warmUp({ images, params: config.params, layout, gross: ZERO }).catch(() => {});
  const resolved = await resolveRunConfig(engine, images, config, signal);
  const plan = await planWindows(engine, images, resolved, layout, { signal });
  if (plan.prior?.azimuth.every(Number.isNaN)) {
    throw new InputError(
      `The prior ${images.prior?.files.join(', ')} has no velocity under any window of ${plan.reference.name}. Choose one that covers the scene.`,
    );
  }
  return { config: resolved, plan };
}

/** Resolves `config` and plans all of its windows. */
export async function planRun(
  engine: Engine,
  images: ImagePair,
  config: RunConfig,
  signal?: AbortSignal,
) {
  const { config: resolved, plan } = await planCorrelation(engine, images, config, signal);
  const ground = await findWindowGround(images, plan.layout, signal);
  return { config: resolved, plan: ground ? { ...plan, ground } : plan };
}

export interface PairRun extends RunRecord {
  /** The configuration as it was resolved for the pair. */
  readonly config: ResolvedRunConfig;
}

/** Measures every window of `config`. */
export async function runPair(
  engine: Engine,
  images: ImagePair,
  config: RunConfig,
  options: RunOptions = {},
): Promise<PairRun> {
  const { config: resolved, plan } = await planCorrelation(engine, images, config, options.signal);
  const terrain = images.terrain?.choice;
  // The windows are located while the GPU and the readers work. A failure waits for the correlation.
  const pendingGround = findWindowGround(images, plan.layout, options.signal);
  pendingGround.catch(() => {});
  const record = await correlatePlan(engine, images, plan, options);
  const ground = await pendingGround;
  return {
    ...record,
    ...(ground && { ground }),
    terrain,
    config: { ...resolved, terrain },
  };
}

/** Previews any windows for a resolved `config`, with their intermediates. */
export async function inspectWindows(
  engine: Engine,
  images: ImagePair,
  config: RunConfig,
  layout: WindowLayout,
  options: Pick<CorrelateWindowsOptions, 'params' | 'signal'> = {},
): Promise<Inspection[]> {
  const plan = await planWindows(engine, images, config, layout, options);
  const { request, shift = ZERO } = createAlignedRequest(images, plan);
  if (plan.partition) return inspectPartition(engine, request, plan.partition, options.signal);
  const removeShift = (offset: AxisPair) => subtractPairs(offset, shift);
  const inspections = await engine.inspect(request, { signal: options.signal });
  return inspections.map(({ origin, gross, result, detail }) => ({
    origin,
    gross: mapAxes((axis) => gross[axis] - Math.round(shift[axis])),
    result: { ...result, ...removeShift(result) },
    detail: detail && shiftDetail(detail, removeShift(ZERO)),
  }));
}
