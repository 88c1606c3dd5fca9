import { AXES, mapAxes, type AxisPair, type Axis } from '../../core/axes';
import { formatSize } from '../../core/format';
import type { Inspection } from '../../engine/inspection';
import { PARAM_TABLE, type Params } from '../../model/parameter-table';
import { computeWeakThreshold } from '../../model/significance';

export interface SuggestedFix {
  readonly label: string;
  readonly changes: Partial<Params>;
}

export interface Diagnosis {
  readonly reason: string;
  /** The most promising first. */
  readonly fixes: readonly SuggestedFix[];
}

/** For the statuses that have no automatic fix. */
const REASONS = {
  'no-data':
    'Zero fill, NaN, masked or constant pixels prevent a match. Move the window clear of them.',
  outside:
    'The window or its search area leaves an image. Move it inward, or make the window or search smaller.',
  mixed:
    'The window holds two motions, so no single offset describes it. Move it off the boundary, or make it smaller.',
  masked: 'The centre of the window is masked.',
  layover: 'The window lies in layover, where several parts of the terrain share each pixel.',
  shadow: 'The window lies in radar shadow.',
  'no-terrain': 'The window lies on a void of the DEM or outside it.',
} as const;

/** Why a window is not `ok`, and what to try. `size` is that of the reference. */
export function diagnoseWindow(
  { result, gross }: Pick<Inspection, 'result' | 'gross'>,
  params: Params,
  size: AxisPair,
): Diagnosis | undefined {
  const { window, search } = params;
  const isAtLimit = (axis: Axis) => Math.abs(result[axis] - gross[axis]) > search[axis] - 1.5;
  const doubleSize = (
    name: 'window' | 'search',
    grows: (axis: Axis) => boolean,
    maxSize: AxisPair,
  ) =>
    mapAxes((axis) => {
      const now = params[name][axis];
      return grows(axis)
        ? Math.max(now, Math.min(2 * now || 2, PARAM_TABLE[name].max, maxSize[axis]))
        : now;
    });
  const createFix = (verb: string, name: 'window' | 'search', value: AxisPair): SuggestedFix[] =>
    AXES.some((axis) => value[axis] !== params[name][axis])
      ? [{ label: `${verb} the ${name} to ${formatSize(value)}`, changes: { [name]: value } }]
      : [];
  const maxWindow = mapAxes((axis) => size[axis] - 2 * search[axis]);
  const maxSearch = mapAxes((axis) => Math.floor((size[axis] - window[axis]) / 2));
  const widen = (grows: (axis: Axis) => boolean) =>
    createFix('Widen', 'search', doubleSize('search', grows, maxSearch));

  const enlarge = createFix(
    'Enlarge',
    'window',
    doubleSize('window', () => true, maxWindow),
  );

  switch (result.status) {
    case 'ok':
      return undefined;
    case 'edge':
      return {
        reason: 'The peak lies on the boundary of the search, so the true offset may be beyond it.',
        fixes: widen(AXES.some(isAtLimit) ? isAtLimit : () => true),
      };
    case 'weak':
      return {
        reason:
          `The peak could be chance: its significance is ${result.significance.toFixed(1)} and ` +
          `${computeWeakThreshold(params).toFixed(1)} is needed. The ground changed between the dates, ` +
          'or it moved beyond the search.',
        fixes: [...enlarge, ...widen(() => true)],
      };
    case 'ambiguous':
      return {
        reason:
          'A periodic pattern, a straight edge or stripes match at several offsets, so the offset is undetermined.',
        fixes: enlarge,
      };
    default:
      return { reason: REASONS[result.status], fixes: [] };
  }
}
