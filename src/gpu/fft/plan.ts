import { mapAxes, type AxisPair } from '../../core/axes';
import { findFastLength } from './lengths';
import type { Lines, Pass, WorkgroupLimits } from './line-pass';
import { planForwardLines, planInverseLines, createScratchLines } from './lines';
import {
  mapWrite,
  createReadPort,
  transposePort,
  limitPort,
  wrapPort,
  createWritePort,
  type Port,
} from './ports';
import { memoize } from '../../core/memoize';

export interface FftRequest {
  readonly label: string;
  /** The shape of the samples of one item. A single row makes the transform 1-D. */
  readonly size: AxisPair;
  readonly direction: 'forward' | 'inverse';
  /** Real samples have half a spectrum: the bins 0 to floor(n / 2) of each row. */
  readonly isReal?: boolean;
  /** Multiplies the output. A forward and an inverse transform together gain the area. */
  readonly scale?: number;
  /**
   * Lets the transform be longer than `size`: at least this, rounded up to fast lengths. Forward,
   * the samples are padded with zeros; inverse, only the first `size` of them are computed.
   */
  readonly padTo?: AxisPair;
  /** Rows are the ports' lines. By default, the packed buffers `input` and `output`. */
  readonly read?: Port;
  readonly write?: Port;
  readonly itemFilter?: Lines['itemFilter'];
}

export interface FftPlan {
  readonly transformSize: AxisPair;
  readonly spectrumSize: AxisPair;
  readonly passes: readonly Pass[];
}

export function getFftSizes({
  size,
  padTo,
  isReal,
}: Pick<FftRequest, 'size' | 'padTo' | 'isReal'>) {
  const transformSize = padTo
    ? mapAxes((axis) => findFastLength(Math.max(size[axis], padTo[axis])))
    : size;
  const bins = isReal ? Math.floor(transformSize.range / 2) + 1 : transformSize.range;
  return { transformSize, spectrumSize: { ...transformSize, range: bins } };
}

export function createPackedPort(name: string, size: AxisPair, isReal = false) {
  return { name, isReal, strides: { item: size.azimuth * size.range, line: size.range, index: 1 } };
}

/** Plans one transform for every item of a batch. Nothing here touches the GPU. */
export function planFft(request: FftRequest, limits: WorkgroupLimits): FftPlan {
  const { label, size, isReal, scale, itemFilter } = request;
  const { transformSize, spectrumSize } = getFftSizes(request);
  const isForward = request.direction === 'forward';
  const createSamplesPort = (name: string) => createPackedPort(name, size, isReal);
  const createSpectrumPort = (name: string) => createPackedPort(name, spectrumSize);
  const read =
    request.read ?? createReadPort((isForward ? createSamplesPort : createSpectrumPort)('input'));
  const output =
    request.write ??
    createWritePort((isForward ? createSpectrumPort : createSamplesPort)('output'));
  const write = scale === undefined ? output : mapWrite(output, `value * f32(${scale})`);

  const bins = spectrumSize.range;
  const rows = {
    label: `${label} rows`,
    length: transformSize.range,
    lines: size.azimuth,
    itemFilter,
  };
  const columns = {
    label: `${label} columns`,
    length: transformSize.azimuth,
    lines: bins,
    itemFilter,
  };
  const planForwardRows = (to: Port) =>
    planForwardLines(
      { ...rows, read: limitPort(size.range, read), write: limitPort(bins, to) },
      limits,
    );
  const planInverseRows = (from: Port) => {
    const whole = isReal ? createMirroredPort(from, rows.length) : from;
    return planInverseLines({ ...rows, read: whole, write: limitPort(size.range, write) }, limits);
  };
  const plan = (...passes: Pass[][]) => ({ transformSize, spectrumSize, passes: passes.flat() });
  if (columns.length === 1) return plan(isForward ? planForwardRows(write) : planInverseRows(read));

  const between = createScratchLines('between', size.azimuth, bins);
  const toColumns = (port: Port) => limitPort(size.azimuth, transposePort(port));
  return isForward
    ? plan(
        planForwardRows(between.write),
        planForwardLines(
          { ...columns, read: toColumns(between.read), write: transposePort(write) },
          limits,
        ),
      )
    : plan(
        planInverseLines(
          { ...columns, read: transposePort(read), write: toColumns(between.write) },
          limits,
        ),
        planInverseRows(between.read),
      );
}

/** The whole spectrum of a real line, from its first half. */
function createMirroredPort(half: Port, length: number): Port {
  return wrapPort(
    half,
    (inner) => `let isMirrored = 2u * index > ${length}u;
      let index = select(index, ${length}u - index, isMirrored);
      ${inner}
      value.y = select(value.y, -value.y, isMirrored);`,
  );
}

/** Memoizes a planner: generating its code and tables for every batch is too slow. */
export function createCachedPlanner<Request, Plan>(
  plan: (request: Request, limits: WorkgroupLimits) => Plan,
): typeof plan {
  return memoize(plan, (request, limits) => [request, limits.maxComputeWorkgroupStorageSize]);
}
