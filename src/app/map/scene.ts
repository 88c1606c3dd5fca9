import { create } from 'zustand';
import { shallow } from 'zustand/shallow';
import { memoizeLast } from '../../core/memoize';
import { createRawField } from '../../model/quality-flags';
import { ZERO, type AxisPair } from '../../core/axes';
import type { Plane } from '../../core/plane';
import { computeCoordinateShift } from '../../geometry/alignment';
import type { Conversion } from '../../geometry/conversion';
import type { SensorModel } from '../../geometry/sensor-model';
import { computeIntervalDays, computeGroundSpacing } from '../../geometry/units';
import { getBounds, type RasterInfo } from '../../model/raster';
import { allocateField } from '../../model/offset-field';
import { windowCount } from '../../model/window-grid';
import type { Patch, StackLayers } from '../store/overlays';
import {
  getMapInputs,
  subscribeToMapInputs,
  type DisplayedFields,
  type ImageHandle,
  type LayerId,
  type MapInputs,
} from './app-state';
import type { Projection } from '../store/view';
import { rectToBox } from './box';
import { FieldSet, PIXEL_UNITS, createUnits, type FieldSource, type Units } from './field-set';
import { createGroundProjection, createRadarProjection, type MapProjection } from './projection';
import { Pyramid } from './pyramid';

/** The map's data, derived from `MapInputs`. */
export interface Scene extends Pick<
  MapInputs,
  'hasDem' | 'hillshade' | 'isComplexPair' | 'interferogram'
> {
  /** The image that defines the map's pixel coordinates: an open one, or a run's reference. */
  readonly info?: RasterInfo;
  readonly projections: Partial<Record<Projection, MapProjection>>;
  readonly sensorModel?: SensorModel;
  readonly reference?: Pyramid;
  readonly secondary?: Pyramid;
  /** The offset between two geocoded images that is due only to their different extents. */
  readonly alignment: AxisPair;
  readonly units: Units;
  readonly shown?: FieldSet;
  readonly compared?: FieldSet;
  readonly patch?: FieldSet;
  readonly stack?: FieldSet;
  readonly hasCoherence: boolean;
}

export const useScene = create<Scene>(() => ({
  projections: {},
  alignment: ZERO,
  units: PIXEL_UNITS,
  hasCoherence: false,
}));

/** The names of what lies left and right of the swipe divider, if there is one. */
export function getSwipeNames({ interferogram, shown, compared }: Scene): readonly string[] {
  if (interferogram) return ['Before', interferogram.afterLabel];
  return shown && compared ? [shown.source.name, compared.source.name] : [];
}

/** The planes of an interferogram layer, before and after the correction. */
export function listInterferogramPlanes(id: LayerId, { interferogram }: Scene): Plane[] {
  const stages = interferogram ? [interferogram.before, interferogram.after] : [];
  return stages.map(({ phase, coherence }) => (id === 'phase' ? phase : coherence));
}

/** Incremented to request a redraw when a tile or the coastlines have loaded. */
export const useTileCount = create<number>(() => 0);

export function incrementTileCount(): void {
  useTileCount.setState((count) => count + 1);
}

function getPyramid(handle: ImageHandle | undefined): Pyramid | undefined {
  if (!handle) return undefined;
  const { reference, secondary } = useScene.getState();
  const existing = [reference, secondary].find((pyramid) => pyramid?.id === handle.id);
  // The base level determines the automatic contrast, so it invalidates the scene.
  return (
    existing ??
    new Pyramid(handle, (isBase) => (isBase ? useScene.setState({}) : incrementTileCount()))
  );
}

const createProjections = memoizeLast(
  (info?: RasterInfo, geographic?: MapProjection): Scene['projections'] => {
    if (!info) return {};
    const spacing = computeGroundSpacing(info);
    return {
      radar: createRadarProjection(info),
      ground: spacing && createGroundProjection(info, spacing),
      geographic,
    };
  },
);

const getUnits = memoizeLast((conversion?: Conversion, info?: RasterInfo, days?: number) =>
  conversion && info ? createUnits(conversion, rectToBox(getBounds(info)), days) : PIXEL_UNITS,
);

function createFieldSet(
  fields: DisplayedFields | undefined,
  units: Units,
  smooth?: FieldSource['smooth'],
) {
  if (!fields) return undefined;
  const { layout, results, gross, geometric, prior } = fields.record;
  return new FieldSet({ ...fields, layout, results, gross, geometric, prior, smooth }, units);
}

const getShownSet = memoizeLast(createFieldSet);
const getComparedSet = memoizeLast(createFieldSet);
const getPatchSet = memoizeLast(
  (patch: Patch | undefined, units: Units) =>
    patch &&
    new FieldSet({ name: 'Live patch', ...patch, ...createRawField(patch.results) }, units),
);

/** The layers of a stack bring their own values, with NaN for none, so it has no offsets and no flag but `ok`. */
const getStackSet = memoizeLast(
  (stack?: StackLayers) =>
    stack &&
    new FieldSet(
      {
        name: 'Stack',
        layout: stack.layout,
        results: allocateField(0),
        azimuth: new Float32Array(),
        range: new Float32Array(),
        flags: new Uint8Array(windowCount(stack.layout)),
        isCorrected: true,
        stackLayers: stack.layers,
      },
      PIXEL_UNITS,
    ),
);

const computeAlignment = memoizeLast((reference?: RasterInfo, secondary?: RasterInfo): AxisPair => {
  try {
    return reference && secondary ? computeCoordinateShift(reference, secondary) : ZERO;
  } catch {
    // The error is reported where the pair is opened; each image can still be displayed.
    return ZERO;
  }
});

function updateScene(inputs: MapInputs): void {
  const { reference, secondary, fields, swipeFields, smooth, sensorModel, conversion } = inputs;
  const info = reference?.info ?? secondary?.info ?? fields?.record.reference;
  const days = fields && computeIntervalDays(fields.record);
  const units = getUnits(fields && conversion, info, days);
  const scene: Scene = {
    info,
    projections: createProjections(info, inputs.geographicProjection),
    sensorModel,
    hasDem: inputs.hasDem,
    hillshade: inputs.hillshade,
    isComplexPair: inputs.isComplexPair,
    interferogram: inputs.interferogram,
    reference: getPyramid(reference ?? secondary),
    secondary: reference && getPyramid(secondary),
    alignment: computeAlignment(reference?.info, secondary?.info),
    units,
    shown: getShownSet(fields, units, smooth),
    compared: getComparedSet(swipeFields, units, undefined),
    patch: getPatchSet(inputs.patch, units),
    stack: getStackSet(inputs.stack),
    hasCoherence: fields?.record.params.method === 'coherent',
  };
  scene.reference?.prefetch();
  const previous = useScene.getState();
  for (const pyramid of [previous.reference, previous.secondary]) {
    if (pyramid !== scene.reference && pyramid !== scene.secondary) pyramid?.close();
  }
  useScene.setState(scene);
}

export function watchScene(): void {
  let inputs = getMapInputs();
  updateScene(inputs);
  subscribeToMapInputs(() => {
    const next = getMapInputs();
    if (!shallow(inputs, next)) updateScene((inputs = next));
  });
}
