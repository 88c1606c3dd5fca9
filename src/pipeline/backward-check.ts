// Correlates the secondary against the reference, to test each match of a finished run.
import { AXES, mapAxes, roundPair, type AxisPair } from '../core/axes';
import type { Engine } from '../engine/engine';
import type { PairMasks } from '../engine/masking';
import type { RunOptions } from '../engine/request';
import { computeCoordinateShift } from '../geometry/alignment';
import type { MaskPart } from '../model/pixel-mask';
import type { ImagePair } from '../model/raster';
import type { RunRecord } from '../model/run-record';
import { planLayout } from '../model/run-config';
import { getGrossOffset, windowCentre } from '../model/window-grid';
import { filterWindows } from '../postprocess/sampling';
import { expandGrossFile } from './gross/explicit-offsets';
import { createPairMasks, sampleOnLattice } from './pair-masks';
import { correlatePlan, planWindows } from './run-pair';

/** Bounds the memory of the list of points. */
const MAX_REQUEST_WINDOWS = 2 ** 18;

/** The part of a run that the check reads. */
export type ForwardRun = Pick<RunRecord, 'params' | 'layout' | 'gross' | 'geometric'> & {
  readonly config?: { readonly mask?: readonly MaskPart[] };
  readonly results: Pick<RunRecord['results'], 'azimuth' | 'range'>;
};

/** The masks of the forward run, with the images' roles exchanged. */
function createBackwardMasks(
  { reference }: ImagePair,
  { config, layout, gross, geometric, results }: ForwardRun,
  shift: AxisPair,
): PairMasks | undefined {
  if (!config?.mask?.length) return undefined;
  const centres = new Int32Array(2 * results.azimuth.length).map((_, offset) => {
    const [index, axis] = [offset >> 1, AXES[offset & 1]];
    return Math.round(getGrossOffset(gross, index)[axis] + (geometric?.[axis][index] || 0));
  });
  const lattice = sampleOnLattice(reference.info, (nodes) =>
    expandGrossFile(centres, layout, nodes),
  );
  const masks = createPairMasks(
    { parts: config.mask, gross: lattice },
    reference.info,
    roundPair(shift),
  );
  // Windows with masked centres have no forward match, so none is left to flag.
  const moved = { ...masks.secondary, has: () => false };
  // Geometry resamples the other image onto this one's grid.
  return { reference: moved, secondary: geometric ? moved : masks.reference };
}

/**
 * The length of the sum of the forward and backward offsets of each window, in pixels, or NaN if
 * either is missing. Each backward window lies where the forward match is, and its search is
 * centred on the forward window, so the check needs no gross offsets of its own.
 */
export async function measureDisagreement(
  engine: Engine,
  images: ImagePair,
  run: ForwardRun,
  { signal, onProgress }: Pick<RunOptions, 'signal' | 'onProgress'> = {},
): Promise<Float32Array> {
  const { reference, secondary } = images;
  const { params, layout, results, geometric } = run;
  const shift = computeCoordinateShift(reference.info, secondary.info);
  const masks = createBackwardMasks(images, run, shift);
  const swapped = {
    reference: secondary,
    secondary: reference,
    terrain: geometric && images.terrain,
  };
  const getTotalOffset = (index: number) =>
    mapAxes((axis) => results[axis][index] + (geometric?.[axis][index] ?? 0));
  // Each direction measures motion in the pixels of its own reference.
  const pixelRatio = mapAxes(
    (axis) =>
      (secondary.info.spacingMetres?.[axis] ?? NaN) /
        (reference.info.spacingMetres?.[axis] ?? NaN) || 1,
  );
  const matched = filterWindows(results.azimuth.length, (index) =>
    Number.isFinite(results.azimuth[index] + results.range[index]),
  );
  const disagreement = new Float32Array(results.azimuth.length).fill(NaN);
  for (let first = 0; first < matched.length; first += MAX_REQUEST_WINDOWS) {
    const windows = matched.subarray(first, first + MAX_REQUEST_WINDOWS);
    const offsets = new Int32Array(2 * windows.length);
    const points = Array.from(windows, (index, position) => {
      const [centre, total] = [windowCentre(layout, index), getTotalOffset(index)];
      offsets.set(
        AXES.map((axis) => -Math.round(total[axis])),
        2 * position,
      );
      return {
        name: '',
        centre: mapAxes((axis) => centre[axis] + Math.round(total[axis] + shift[axis])),
      };
    });
    const config = {
      params,
      points,
      gross: { kind: 'file', name: 'forward offsets', offsets },
    } as const;
    const plan = await planWindows(engine, swapped, config, planLayout(config, secondary.info), {
      signal,
    });
    const backward = await correlatePlan(
      engine,
      swapped,
      { ...plan, masks },
      {
        signal,
        onProgress: ({ done }) => onProgress?.({ done: first + done, total: matched.length }),
      },
    );
    for (const [position, index] of windows.entries()) {
      // Geometric offsets cancel by definition, so only motion is compared where both runs have them.
      const sums = AXES.map((axis) =>
        backward.geometric
          ? results[axis][index] + pixelRatio[axis] * backward.results[axis][position]
          : getTotalOffset(index)[axis] + backward.results[axis][position],
      );
      disagreement[index] = Math.hypot(...sums);
    }
  }
  return disagreement;
}

/** `run` with the band `disagreement`. */
export async function checkBackward<Run extends RunRecord>(
  engine: Engine,
  images: ImagePair,
  run: Run,
  options?: Pick<RunOptions, 'signal' | 'onProgress'>,
): Promise<Run> {
  const disagreement = await measureDisagreement(engine, images, run, options);
  return { ...run, results: { ...run.results, disagreement } };
}
