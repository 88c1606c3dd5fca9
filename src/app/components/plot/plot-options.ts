import uPlot from 'uplot';
import type { Extent } from '../../../core/statistics';

export const PLOT_COLOURS = ['#5cc4e6', '#f2b155', '#8fd694', '#e58fb8'] as const;
const PANEL_THEME = { ink: '#9ba3ad', grid: '#2c3138' };
const FONT = '11px Inter, system-ui, sans-serif';
const BAND_OPACITY_HEX = '50';
const PADDING = { top: 8, right: 12 };
const AXIS_PX = { x: 20, y: 42, label: 16 };

export interface PlotSeries {
  readonly label: string;
  /** One for each x. NaN leaves a gap. */
  readonly values: ArrayLike<number>;
  /** As `#rrggbb`. */
  readonly colour?: string;
  /** `marked` is a line with a dot on each value; `dots` is a scatter. */
  readonly style?: 'line' | 'dashed' | 'marked' | 'dots' | 'bars';
  /** A shaded band around the values. */
  readonly spread?: { readonly low: ArrayLike<number>; readonly high: ArrayLike<number> };
  /** Half the length of each value's error bar. */
  readonly errors?: ArrayLike<number>;
  /** Straight lines behind the values, each as x and y of both ends. */
  readonly segments?: readonly PlotSegment[];
}

export interface PlotSegment {
  readonly from: readonly [x: number, y: number];
  readonly to: readonly [x: number, y: number];
  readonly isDashed?: boolean;
}

export interface PlotAxis {
  readonly label?: string;
  /** Fitted to the data if absent. */
  readonly range?: Extent;
  readonly isLog?: boolean;
  /** Fitted to the axis if absent. */
  readonly ticks?: readonly number[];
  /** The minimum distance between ticks of the x axis. */
  readonly tickSpacePx?: number;
  readonly formatTick?: (value: number) => string;
}

export interface PlotContent {
  /** Ascending. */
  readonly x: ArrayLike<number>;
  readonly series: readonly PlotSeries[];
  readonly xAxis?: PlotAxis;
  readonly yAxis?: PlotAxis;
  /** An x at which a vertical line is drawn. */
  readonly marker?: number;
  /** For a scatter of quantities with one unit. Both axes need a range. */
  readonly hasEqualScales?: boolean;
}

export function getSeriesColour({ colour }: PlotSeries, index: number): string {
  return colour ?? PLOT_COLOURS[index % PLOT_COLOURS.length];
}

export function createPlotData({ x, series }: PlotContent): uPlot.AlignedData {
  const bounds = series.flatMap(({ spread }) => (spread ? [spread.high, spread.low] : []));
  const columns = [...series.map(({ values }) => values), ...bounds];
  const replaceNonFinite = (values: ArrayLike<number>) =>
    Array.from(values, (value) => (Number.isFinite(value) ? value : null));
  return [Array.from(x), ...columns.map(replaceNonFinite)];
}

function createSeriesOptions(series: PlotSeries, index: number): uPlot.Series {
  const colour = getSeriesColour(series, index);
  const line = { stroke: colour, width: 1.5, points: { show: false } };
  switch (series.style) {
    case 'dashed':
      return { ...line, width: 1, dash: [5, 4] };
    case 'marked':
      return { ...line, points: { show: true, size: 5, fill: colour } };
    case 'dots':
      return { paths: () => null, points: { show: true, size: 3, width: 0, fill: `${colour}b0` } };
    case 'bars':
      return { ...line, width: 0, fill: colour, paths: uPlot.paths.bars?.({ size: [0.85] }) };
    default:
      return line;
  }
}

function createScaleOptions({ range, isLog }: PlotAxis): uPlot.Scale {
  return { time: false, distr: isLog ? 3 : 1, ...(range && { range: [range.min, range.max] }) };
}

const formatNumberTick = (tick: number | null) =>
  tick?.toLocaleString('en', { maximumSignificantDigits: 7 }).replace('-', '−') ?? '';

function createAxisOptions(
  { label, ticks, formatTick = formatNumberTick }: PlotAxis,
  { ink, grid }: typeof PANEL_THEME,
): uPlot.Axis {
  return {
    label,
    labelSize: AXIS_PX.label,
    labelFont: FONT,
    font: FONT,
    stroke: ink,
    gap: 3,
    grid: { stroke: grid, width: 1 },
    ticks: { show: false },
    values: (_, splits) => splits.map((split) => formatTick(split === 0 ? 0 : split)),
    ...(ticks && { splits: [...ticks], filter: (_, splits) => splits }),
  };
}

function drawMarker(plot: uPlot, marker: number, colour: string): void {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.fillStyle = colour;
  ctx.fillRect(
    Math.round(plot.valToPos(marker, 'x', true)),
    bbox.top,
    devicePixelRatio,
    bbox.height,
  );
  ctx.restore();
}

const ERROR_CAP_PX = 3;

/** Draws the segments and error bars of each series. */
function drawAnnotations(plot: uPlot, { x, series }: PlotContent): void {
  const { ctx, bbox } = plot;
  function drawLine({ from, to, isDashed }: PlotSegment, overhangPx = 0): void {
    const toCanvas = ([xValue, yValue]: PlotSegment['from'], shiftPx: number) =>
      [
        plot.valToPos(xValue, 'x', true) + shiftPx * devicePixelRatio,
        plot.valToPos(yValue, 'y', true),
      ] as const;
    ctx.setLineDash(isDashed ? [3 * devicePixelRatio] : []);
    ctx.beginPath();
    ctx.moveTo(...toCanvas(from, -overhangPx));
    ctx.lineTo(...toCanvas(to, overhangPx));
    ctx.stroke();
  }
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  ctx.lineWidth = devicePixelRatio;
  for (const [seriesIndex, one] of series.entries()) {
    const colour = getSeriesColour(one, seriesIndex);
    ctx.strokeStyle = colour + BAND_OPACITY_HEX;
    for (const segment of one.segments ?? []) drawLine(segment);
    ctx.strokeStyle = colour;
    for (const [index, error] of Array.from(one.errors ?? []).entries()) {
      const [from, to] = [-1, 1].map(
        (sign) => [x[index], one.values[index] + sign * error] as const,
      );
      drawLine({ from, to });
      for (const end of [from, to]) drawLine({ from: end, to: end }, ERROR_CAP_PX);
    }
  }
  ctx.restore();
}

interface Size {
  readonly width: number;
  readonly height: number;
}

/** Widens or narrows the x axis about its middle, until a unit is as long on both axes. */
function equaliseScales(xAxis: PlotAxis, yAxis: PlotAxis, { width, height }: Size): PlotAxis {
  if (!xAxis.range || !yAxis.range) return xAxis;
  const plotWidth = width - AXIS_PX.y - AXIS_PX.label - PADDING.right;
  const plotHeight = height - AXIS_PX.x - AXIS_PX.label - PADDING.top;
  const halfSpan = ((yAxis.range.max - yAxis.range.min) / 2) * (plotWidth / plotHeight);
  const middle = (xAxis.range.min + xAxis.range.max) / 2;
  return { ...xAxis, range: { min: middle - halfSpan, max: middle + halfSpan } };
}

export function createPlotOptions(
  content: PlotContent,
  size: Size,
  theme = PANEL_THEME,
): uPlot.Options {
  const { series, xAxis = {}, yAxis = {}, marker, hasEqualScales } = content;
  const fills = series.flatMap((one, index) =>
    one.spread ? [getSeriesColour(one, index) + BAND_OPACITY_HEX] : [],
  );
  const bound: uPlot.Series = { stroke: 'transparent', points: { show: false } };
  const firstBound = 1 + series.length;
  return {
    ...size,
    padding: [PADDING.top, PADDING.right, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
    scales: {
      x: createScaleOptions(hasEqualScales ? equaliseScales(xAxis, yAxis, size) : xAxis),
      y: createScaleOptions(yAxis),
    },
    axes: [
      { ...createAxisOptions(xAxis, theme), size: AXIS_PX.x, space: xAxis.tickSpacePx ?? 50 },
      { ...createAxisOptions(yAxis, theme), size: AXIS_PX.y, space: 24 },
    ],
    series: [
      {},
      ...series.map(createSeriesOptions),
      ...fills.flatMap(() => [{ ...bound }, { ...bound }]),
    ],
    bands: fills.map((fill, band) => ({
      series: [firstBound + 2 * band, firstBound + 2 * band + 1],
      fill,
    })),
    hooks: {
      drawAxes: [(plot) => drawAnnotations(plot, content)],
      draw: marker === undefined ? [] : [(plot) => drawMarker(plot, marker, theme.ink)],
    },
  };
}
