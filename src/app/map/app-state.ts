/** The map's only access to project state, layer settings, notices and workers. */
import type { Conversion } from '../../geometry/conversion';
import type { SensorModel } from '../../geometry/sensor-model';
import type { Axis } from '../../core/axes';
import { type Patch, type Shape, type StackLayers } from '../store/overlays';
import type { ImageHandle } from '../workers/image-handle';
import { type DisplayedFields, selectDisplayed } from '../features/quality/postprocessing';
import { app } from '../app';
import { selectAreaShapes } from '../features/setup/area-of-interest';
import { selectConversion, sensorModelQuery } from '../features/units/conversion';
import type { Plane } from '../../core/plane';
import { hillshadeQuery, selectHasDem } from '../features/terrain/terrain';
import { selectLivePatch } from '../features/tuning/experiments';
import { selectPinShapes } from '../features/tuning/pins-on-map';
import { previewQuery } from '../features/tuning/preview';
import { selectMask } from '../features/setup/mask';
import { selectMarkedPixels, selectPolygonShapes } from '../features/quality/mask-polygons';
import { selectProfileShapes } from '../features/quality/profile';
import { selectReferenceHandle, selectSecondaryHandle } from '../store/project';
import { isPending, selectResult } from '../store/query';
import type { InterferogramView } from '../../pipeline/coregistration/view-interferogram';
import { interferogramQuery, selectComplexPair } from '../features/layers/interferogram';
import { smoothFieldQuery } from '../features/layers/smooth-field';
import { selectStackLayers } from '../features/stack/time-series';
import { useLayout } from '../store/layout';
import { geographicProjectionQuery } from './geographic-projection-query';
import type { MapProjection } from './projection';

export {
  isFieldLayer,
  isImageLayer,
  isInterferogramLayer,
  isStackLayer,
  LAYER_IDS,
  toggleLayer,
  useLayers,
} from '../store/layers';
export type { ColourTableName, FieldLayerId, LayerId, Layers, LayerStyle } from '../store/layers';
export { mark } from '../store/performance-marks';
export { attempt, reportError } from '../app';
export { callReader } from '../workers/client';
export type { DisplayedFields, ImageHandle };

/** Each member keeps its identity until its content changes: the map memoizes on it. */
export interface MapInputs {
  readonly reference?: ImageHandle;
  readonly secondary?: ImageHandle;
  readonly fields?: DisplayedFields;
  /** The run to the right of the swipe divider. */
  readonly swipeFields?: DisplayedFields;
  /** The smoothed offsets of `fields`. */
  readonly smooth?: Readonly<Record<Axis, Float32Array>>;
  readonly sensorModel?: SensorModel;
  readonly geographicProjection?: MapProjection;
  readonly hasDem?: boolean;
  /** Its cells tile the reference. */
  readonly hillshade?: Plane;
  readonly isComplexPair?: boolean;
  readonly interferogram?: InterferogramView & { readonly afterLabel: string };
  readonly conversion?: Conversion;
  readonly patch?: Patch;
  readonly stack?: StackLayers;
}

/** Bottom first. The array may be new at each call; unchanged shapes keep their identity. */
export function getShapes(): readonly Shape[] {
  return [selectPolygonShapes, selectAreaShapes, selectProfileShapes, selectPinShapes].flatMap(
    (select) => select(app),
  );
}

export { ROLE_STYLES } from '../features/quality/mask-polygons';

/** The parts that are drawn as filled pixels. Each array keeps its identity until it changes. */
export function getMarkedPixels() {
  return { mask: selectMask(app), ...selectMarkedPixels(app) };
}

export function getMapInputs(): MapInputs {
  return {
    reference: selectReferenceHandle(app),
    secondary: selectSecondaryHandle(app),
    ...selectDisplayed(app),
    smooth: selectResult(app, smoothFieldQuery)?.output,
    sensorModel: selectResult(app, sensorModelQuery)?.output,
    geographicProjection: selectResult(app, geographicProjectionQuery)?.output,
    hasDem: selectHasDem(app),
    hillshade: selectResult(app, hillshadeQuery)?.output,
    isComplexPair: selectComplexPair(app) !== undefined,
    interferogram: selectResult(app, interferogramQuery)?.output,
    conversion: selectConversion(app),
    patch: selectLivePatch(app),
    stack: selectStackLayers(app),
  };
}

export const isOpening = () => app.tasks.getState().opening.activity !== undefined;

export const isFirstPreviewPending = () =>
  isPending(app, previewQuery) && !selectResult(app, previewQuery);

/** Calls `listener` when `getMapInputs()` or `getShapes()` may have changed. Returns `unsubscribe`. */
export function subscribeToMapInputs(listener: () => void): () => void {
  const stores = [app.project, app.tasks, app.layers, useLayout];
  const subscriptions = stores.map((store) => store.subscribe(listener));
  return () => subscriptions.forEach((unsubscribe) => unsubscribe());
}
