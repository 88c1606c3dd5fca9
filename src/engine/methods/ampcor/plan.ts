import { computeArea, pair, mapAxes, ZERO, type AxisPair } from '../../../core/axes';
import { InputError } from '../../../core/errors';
import type { Params } from '../../../model/parameter-table';

/** Beyond this, float32 can no longer turn a lag's index into its row and column. */
const MAX_LAGS = 1_500_000;

/** The sizes that follow from the parameters. A cell is a lag of the oversampled surface. */
export interface AmpcorPlan {
  readonly isOnePass: boolean;
  /** Half the zoom's side, in pixels. */
  readonly zoomSearch: number;
  /** The pixels around the window that are oversampled with it, in each image. */
  readonly margins: Readonly<Record<'reference' | 'secondary', AxisPair>>;
  /** The cells that are computed. */
  readonly lags: AxisPair;
  readonly zoomSide: number;
  /** The cells on each side of the first peak in which the final one is sought; 0 means all. */
  readonly radius: number;
}

export function planAmpcor(params: Params): AmpcorPlan {
  const { search, rawOversampling: factor } = params;
  if (params.workflow === 'two-pass') {
    const zoomSearch = Math.min(params.zoomSearch, search.azimuth, search.range);
    // PyCuAmpcor drops one row and one column, to leave an even size.
    const zoomSide = 2 * factor * zoomSearch;
    return {
      isOnePass: false,
      zoomSearch,
      margins: { reference: ZERO, secondary: pair(zoomSearch) },
      lags: pair(zoomSide),
      zoomSide,
      radius: params.peakFit === 'sinc' ? 2 : 0,
    };
  }
  const { zoomSearch } = params;
  const margin = mapAxes((axis) => search[axis] + zoomSearch);
  const lags = mapAxes((axis) => 2 * factor * margin[axis] + 1);
  if (computeArea(lags) > MAX_LAGS) {
    throw new InputError(
      `The one-pass workflow (--wf 1) would search ${computeArea(lags).toLocaleString('en')} lags, over its limit of ` +
        `${MAX_LAGS.toLocaleString('en')}. Choose two-pass, or a smaller search or raw oversampling.`,
    );
  }
  return {
    isOnePass: true,
    zoomSearch,
    margins: { reference: margin, secondary: margin },
    lags,
    zoomSide: 2 * factor * zoomSearch + 1,
    radius: factor,
  };
}
