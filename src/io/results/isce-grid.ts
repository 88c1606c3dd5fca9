import { AXES, pair, mapAxes, arePairsEqual, type Axis, type AxisPair } from '../../core/axes';
import { InputError } from '../../core/errors';
import type { Params } from '../../model/parameter-table';
import { DEFAULT_PARAMS } from '../../model/parameters';
import { planGrid, type WindowGrid } from '../../model/window-grid';

const AMPCOR: Params = { ...DEFAULT_PARAMS, method: 'ampcor' };

/** topsApp's GPU step has begun at pixel 50 or at its margin of 50 plus the search, by release. */
const COMMON_SETTINGS: readonly (readonly [string, Params])[] = [
  ['cuDenseOffsets.py’s defaults', AMPCOR],
  ['topsApp’s defaults', { ...AMPCOR, skip: pair(32), margin: 30 }],
  ['topsApp’s defaults', { ...AMPCOR, skip: pair(32), margin: 50 }],
];

/** `DenseAmpcor.py`'s default. topsApp's CPU step does not pass its own margin on. */
const DENSE_AMPCOR_MARGIN = 50;

/** PyCuAmpcor runs on the GPU; `DenseAmpcor.py` is the CPU step of topsApp and stripmapApp. */
export type IsceProducer = 'PyCuAmpcor' | 'DenseAmpcor';

export interface InferredGrid {
  readonly params: Params;
  readonly grid: WindowGrid;
  /** Whether some parameters give exactly this many windows on the reference. */
  readonly hasKnownPositions: boolean;
  readonly note: string;
}

function tryPlanGrid(params: Params, size: AxisPair, count: AxisPair): WindowGrid | undefined {
  try {
    const grid = planGrid(params, size);
    return arePairsEqual(grid.count, count) ? grid : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** The first pixel and the window count along one axis, as `DenseAmpcor.denseampcor` computes them. */
function planDenseAmpcorAxis(params: Params, size: AxisPair, axis: Axis) {
  const { margin } = params;
  const [window, search, skip] = [params.window[axis], params.search[axis], params.skip[axis]];
  const gross = params.grossOffset[axis];
  const searchSize = window + 2 * search;
  const centreOffset = Math.floor(window / 2) + search - 1;
  const lowerLimit = Math.max(margin, -gross) + searchSize;
  const first =
    lowerLimit % skip === 0
      ? lowerLimit
      : Math.ceil((lowerLimit + centreOffset) / skip) * skip - centreOffset;
  const last = size[axis] - Math.max(0, gross) - searchSize - 1 - margin;
  // ampcor.F counts from 1. In azimuth it is given the first centre as its first line, and it
  // begins to read one line before that.
  const start = first + search - 1 + (axis === 'azimuth' ? centreOffset - 1 : 0);
  return { start, count: Math.ceil((last - first - 2 * centreOffset) / skip) };
}

/** Parameters with the explicit start and count of `DenseAmpcor.py`'s grid, for each likely setting. */
function listDenseAmpcorSettings(current: Params, size: AxisPair): (readonly [string, Params])[] {
  const settings = [
    ['the current parameters', { ...current, margin: DENSE_AMPCOR_MARGIN }],
    ['the current parameters', current],
    ['topsApp’s defaults', { ...AMPCOR, skip: pair(32), margin: DENSE_AMPCOR_MARGIN }],
  ] as const;
  return settings.flatMap(([source, params]) => {
    const start = mapAxes((axis) => planDenseAmpcorAxis(params, size, axis).start);
    const count = mapAxes((axis) => planDenseAmpcorAxis(params, size, axis).count);
    if (AXES.some((axis) => count[axis] < 1)) return [];
    const explicit = { ...params, start, count, end: AMPCOR.end, useCenter: false };
    return [[`DenseAmpcor.py’s grid for ${source}`, explicit] as const];
  });
}

/** ISCE's files do not record the window positions, so the grid is inferred from their count. */
export function guessGrid(
  count: AxisPair,
  current: Params,
  referenceSize: AxisPair | undefined,
  producer: IsceProducer,
): InferredGrid {
  const params: Params = {
    ...AMPCOR,
    ...current,
    method: 'ampcor',
    rawOversampling: Math.max(2, current.rawOversampling),
  };
  const reason = 'ISCE’s files do not record the window positions';
  const candidates =
    producer === 'DenseAmpcor' && referenceSize
      ? listDenseAmpcorSettings(params, referenceSize)
      : [['the current parameters', params] as const, ...COMMON_SETTINGS];
  for (const [source, candidate] of candidates) {
    const grid = referenceSize && tryPlanGrid(candidate, referenceSize, count);
    const note = `${reason}. They are positioned by ${source}, which give the same number.`;
    if (grid) return { params: candidate, grid, hasKnownPositions: true, note };
  }
  const { window, search } = params;
  const skip = referenceSize
    ? mapAxes((axis) =>
        Math.max(
          1,
          Math.floor((referenceSize[axis] - window[axis] - 2 * search[axis]) / count[axis]),
        ),
      )
    : params.skip;
  return {
    params: { ...params, skip, count },
    grid: { kind: 'grid', window, start: search, skip, count },
    hasKnownPositions: false,
    note: `${reason}, so their positions are a guess. Open the pair, paste the command that made them, and open them again.`,
  };
}
