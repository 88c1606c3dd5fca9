import { QualityFlag, QUALITY_FLAG_NAMES } from '../../model/quality-flags';
import { ZERO, addPairs, type AxisPair } from '../../core/axes';
import { formatFixed } from '../../core/format';
import { windowCentre } from '../../model/window-grid';
import { RADIANS_PER_DEGREE } from '../../geometry/ellipsoid';
import { isImageLayer, isInterferogramLayer, isStackLayer, type LayerId } from './app-state';
import { usePointer, type Pointer } from '../store/pointer';
import { toPoint } from './box';
import type { FieldSet } from './field-set';
import { isDrawnAt, listPlacements } from './field-geometry';
import { getLayerUnit } from './layer-view';
import { listInterferogramPlanes, type Scene } from './scene';
import type { MapViewport } from './viewport';

export interface HoveredWindow {
  readonly set: FieldSet;
  readonly index: number;
}

/** The finished window under the pointer, of whichever run is drawn there. */
export function findHoveredWindow(
  scene: Scene,
  viewport: MapViewport,
  { position, isPastSwipe }: Pointer,
): HoveredWindow | undefined {
  if (!position) return undefined;
  const placement = listPlacements(scene, 0.5).find((other) =>
    isDrawnAt(other, toPoint(position), isPastSwipe ? 1 : 0),
  );
  const index = placement?.set.findWindow(position, viewport.tolerance);
  if (!placement || index === undefined) return undefined;
  return placement.set.source.flags[index] === QualityFlag.pending
    ? undefined
    : { set: placement.set, index };
}

export function getFlagName({ set, index }: HoveredWindow): string {
  return QUALITY_FLAG_NAMES[set.source.flags[index]];
}

function formatValue(value: number, unit: string): string | undefined {
  if (!Number.isFinite(value)) return undefined;
  const decimals = unit === 'dB' || Math.abs(value) >= 1000 ? 1 : unit === 'px' ? 3 : undefined;
  const digits = decimals ? formatFixed(value, decimals) : value.toPrecision(4).replace('-', '−');
  return `${digits} ${unit}`.trim();
}

function formatBearing({ set, index }: HoveredWindow, { sensorModel }: Scene): string | undefined {
  if (!sensorModel) return undefined;
  const { east, north } = sensorModel.toEastNorth(
    windowCentre(set.source.layout, index),
    set.getMotion(index),
  );
  return `toward ${(Math.round(Math.atan2(east, north) / RADIANS_PER_DEGREE) + 360) % 360}°`;
}

function getInterferogramValue(id: LayerId, scene: Scene, { azimuth, range }: AxisPair): number {
  if (!scene.interferogram) return NaN;
  const { extent } = scene.interferogram;
  const plane = listInterferogramPlanes(id, scene)[usePointer.getState().isPastSwipe ? 1 : 0];
  const row = Math.floor(((azimuth + 0.5 - extent.row) / extent.height) * plane.height);
  const column = Math.floor(((range + 0.5 - extent.column) / extent.width) * plane.width);
  return column >= 0 && column < plane.width ? plane.values[row * plane.width + column] : NaN;
}

/** A layer's value under the pointer, with its unit. */
export function formatReadout(
  id: LayerId,
  scene: Scene,
  position: AxisPair | undefined,
  window: HoveredWindow | undefined,
): string | undefined {
  const unit = getLayerUnit(id, scene);
  if (isInterferogramLayer(id))
    return position && formatValue(getInterferogramValue(id, scene, position), unit);
  if (isImageLayer(id)) {
    if (!position || id === 'before' || id === 'after' || id === 'hillshade') return undefined;
    const aligned = addPairs(position, scene.alignment);
    const value =
      id === 'amplitude' ? scene.reference?.getValue(position) : scene.secondary?.getValue(aligned);
    return formatValue(value ?? NaN, unit);
  }
  if (isStackLayer(id)) {
    const { stack } = scene;
    const index = position && stack?.findWindow(position, ZERO);
    const value = stack?.source.stackLayers?.[id]?.values[index ?? -1];
    return id === 'pairCount' ? value?.toString() : formatValue(value ?? NaN, unit);
  }
  const formula = window?.set.getFormula(id);
  if (!window || !formula) return undefined;
  if (id === 'status') return getFlagName(window);
  const text = formatValue(window.set.getValue(formula, window.index), unit);
  return id === 'arrows' && text ? (formatBearing(window, scene) ?? text) : text;
}
