/** The scale bar and the key arrow, as SVG paths that the page and the PNG snapshot both draw. */
import { floorToNiceStep } from './colour-scale';
import type { LayerView } from './layer-view';
import type { MapViewport } from './viewport';

/** The length of an arrow at the layer's upper bound. */
export const FULL_ARROW_PX = 26;
const ARROW_HEAD_PX = 6;
const ARROW_HEAD_RADIANS = 0.45;
export const MAX_BAR_PX = 130;

const NUMBER_FORMAT = new Intl.NumberFormat('en', { maximumSignificantDigits: 2 });

export interface ScaleKey {
  readonly lengthPx: number;
  /** From x = 0 to `lengthPx`, centred on y = 0. */
  readonly path: string;
  readonly text: string;
}

export function formatArrowPath(lengthPx: number): string {
  const head = Math.min(ARROW_HEAD_PX, lengthPx / 2);
  const [x, y] = [
    lengthPx - head * Math.cos(ARROW_HEAD_RADIANS),
    head * Math.sin(ARROW_HEAD_RADIANS),
  ];
  return `M0 0H${lengthPx}M${x} ${-y}L${lengthPx} 0L${x} ${y}`;
}

export function computeScaleBar({ projection, scale, camera }: MapViewport): ScaleKey {
  const pxPerUnit = scale * (projection.stereographic?.getScaleFactor(camera) ?? 1);
  const length = floorToNiceStep(MAX_BAR_PX / pxPerUnit);
  const lengthPx = length * pxPerUnit;
  const metres =
    length < 1000
      ? `${NUMBER_FORMAT.format(length)} m`
      : `${NUMBER_FORMAT.format(length / 1000)} km`;
  const text = projection.name === 'radar' ? `${NUMBER_FORMAT.format(length)} px` : metres;
  return { lengthPx, path: `M0 -2V3H${lengthPx}V-2`, text };
}

/** Top first: an arrow of a round magnitude, if arrows are drawn, and the scale bar. */
export function computeScaleKeys(viewport: MapViewport, views: readonly LayerView[]): ScaleKey[] {
  const bar = computeScaleBar(viewport);
  const arrows = views.find(({ id }) => id === 'arrows');
  if (!arrows || arrows.sample.length === 0 || arrows.scale.max <= 0) return [bar];
  const magnitude = floorToNiceStep(1.5 * arrows.scale.max);
  const lengthPx = (FULL_ARROW_PX * magnitude) / arrows.scale.max;
  const text = `${NUMBER_FORMAT.format(magnitude)} ${arrows.unit}`;
  return [{ lengthPx, path: formatArrowPath(lengthPx), text }, bar];
}
