// The swath profile of the displayed offsets, and the discontinuity fitted to it.
import { AXES, computeArea, pair, mapAxes, arePairsEqual, type AxisPair } from '../../../core/axes';
import { type AppStore, createSelector } from '../../store/app-store';
import type { Conversion } from '../../../geometry/conversion';
import {
  type Discontinuity,
  type DiscontinuityPosition,
  computeTotalDiscontinuity,
  findSteepestPosition,
  measureDiscontinuity,
} from '../../../postprocess/discontinuity-fit';
import { type DisplayedFields, selectDisplayedFields } from './postprocessing';
import { type EditOptions, editProject, selectPair } from '../../store/project';
import { InputError } from '../../../core/errors';
import {
  PERPENDICULAR,
  computeComponent,
  formatComponentLabel,
} from '../../../postprocess/components';
import {
  type Profile,
  type Swath,
  binProfile,
  computeSwathLength,
  estimateWindowSpacing,
  projectOntoSwath,
  sampleSwath,
} from '../../../postprocess/profile';
import type { Shape } from '../../store/overlays';
import { selectConversion, sensorModelQuery } from '../units/conversion';
import { writeCsv } from '../../../core/csv-encoder';
import type { ProfileComponent, ProfileDefinition } from '../../../model/profile-definition';
import { type SensorModel, measureGroundSpacing } from '../../../geometry/sensor-model';
import { computeKnownGroundSpacing, isGeocoded } from '../../../geometry/units';
import { selectResult } from '../../store/query';

const COLOUR = '#ffffff';
const DEFAULT_WIDTH_CELLS = 5;

/** Lengths are ground metres if the pixel size is known, and otherwise pixels. */
export interface ProfileView {
  readonly swath: Swath;
  readonly component: ProfileComponent;
  readonly length: number;
  readonly lengthUnit: 'm' | 'px';
  readonly label: string;
  readonly unit: string;
  readonly windows: number;
  readonly profile: Profile;
  /** Present while `fitsDiscontinuity` is set. `step` is absent if it cannot be measured there. */
  readonly position?: DiscontinuityPosition;
  readonly step?: Discontinuity;
  readonly wholeStep?: ReturnType<typeof computeTotalDiscontinuity>;
}

const roundLength = (length: number) => Number(length.toPrecision(3));

/** `definition` with its lengths in the unit of `pixelSize`, covering the same pixels. */
function rescaleProfile(definition: ProfileDefinition, pixelSize: AxisPair): ProfileDefinition {
  if (arePairsEqual(pixelSize, definition.pixelSize)) return definition;
  const measureLine = (size: AxisPair) => computeSwathLength({ ...definition, pixelSize: size });
  const along = measureLine(pixelSize) / measureLine(definition.pixelSize);
  const across = computeArea(pixelSize) / computeArea(definition.pixelSize) / along;
  const { width, at, gap, span } = definition;
  const scaled = {
    width: width && width * across,
    at: at && at * along,
    gap: gap && gap * along,
    span: span && span * along,
  };
  return { ...definition, ...scaled, pixelSize };
}

/** Lengths in `changes` are in the unit that the profile is displayed in. */
export function updateProfile(
  app: AppStore,
  changes: Partial<ProfileDefinition>,
  options?: EditOptions,
): void {
  const { profile } = selectPair(app);
  const pixelSize = selectProfileView(app)?.swath.pixelSize;
  if (!profile) return;
  editProject(
    app,
    { profile: { ...rescaleProfile(profile, pixelSize ?? profile.pixelSize), ...changes } },
    options,
  );
}

export function setProfileLine(app: AppStore, from: AxisPair, to: AxisPair): void {
  if (arePairsEqual(from, to)) {
    throw new InputError('The profile’s two ends are the same point. Move one of them.');
  }
  if (selectPair(app).profile)
    updateProfile(app, { from, to, at: undefined, gap: undefined, span: undefined });
  else
    editProject(app, {
      profile: { from, to, component: 'across', fitsDiscontinuity: false, pixelSize: pair(1) },
    });
}

/** The mean size of a pixel along the line, scaled so that the line has its length on the ground. */
function measureTerrainSpacing({ from, to }: ProfileDefinition, { measureLine }: Conversion) {
  if (!measureLine) return undefined;
  const { azimuth: north, range: east } = measureLine(from, to);
  const pixelSize = mapAxes((axis) => Math.hypot(north[axis], east[axis]));
  const extents = [north, east].map((weights) =>
    AXES.reduce((sum, axis) => sum + weights[axis] * (to[axis] - from[axis]), 0),
  );
  const scale = Math.hypot(...extents) / computeSwathLength({ from, to, pixelSize });
  return scale > 0 ? mapAxes((axis) => scale * pixelSize[axis]) : undefined;
}

function computeProfileView(
  stored: ProfileDefinition,
  fields: DisplayedFields,
  conversion: Conversion,
  sensorModel?: SensorModel,
): ProfileView {
  const { layout, reference } = fields.record;
  // The scale of a map projection varies across the scene.
  const midpoint = mapAxes((axis) => (stored.from[axis] + stored.to[axis]) / 2);
  const metres =
    measureTerrainSpacing(stored, conversion) ??
    (sensorModel && isGeocoded(reference)
      ? measureGroundSpacing(sensorModel, midpoint)
      : computeKnownGroundSpacing(reference));
  const pixelSize = metres ?? pair(1);
  const definition = rescaleProfile(stored, pixelSize);
  const cell = Math.max(
    ...AXES.map((axis) => estimateWindowSpacing(layout)[axis] * pixelSize[axis]),
  );
  const { from, to } = definition;
  const swath = {
    from,
    to,
    pixelSize,
    width: definition.width ?? roundLength(DEFAULT_WIDTH_CELLS * cell),
  };
  const sampleComponent = (component: ProfileComponent) =>
    sampleSwath({ ...fields, layout }, swath, computeComponent(component, swath, conversion));
  const samples = sampleComponent(definition.component);
  const profile = binProfile(samples);
  const length = computeSwathLength(swath);
  const position = definition.fitsDiscontinuity
    ? {
        at: definition.at ?? Math.round(findSteepestPosition(profile) ?? length / 2),
        gap: definition.gap ?? roundLength(samples.windowHalfLength + samples.windowSpacing),
        span: definition.span ?? roundLength(length / 2),
      }
    : undefined;
  const step = position && measureDiscontinuity(samples, position);
  const other = PERPENDICULAR[definition.component];
  const otherStep = position && other && measureDiscontinuity(sampleComponent(other), position);
  return {
    swath,
    component: definition.component,
    length,
    lengthUnit: metres ? 'm' : 'px',
    label: formatComponentLabel(definition.component, conversion),
    unit: conversion.symbol,
    windows: samples.values.length,
    profile,
    position,
    step,
    wholeStep: step && otherStep && computeTotalDiscontinuity(step, otherStep),
  };
}

function createShapes({ swath, length, position: step, component }: ProfileView): Shape[] {
  const getPosition = (along: number, side: number) =>
    projectOntoSwath(swath, along, (side * swath.width) / 2);
  const createLabel = (label: string, position: AxisPair): Shape => ({
    kind: 'points',
    positions: [position],
    colour: COLOUR,
    label,
  });
  const outline = [
    getPosition(0, -1),
    getPosition(0, 1),
    getPosition(length, 1),
    getPosition(length, -1),
  ];
  const shapes: Shape[] = [
    { kind: 'polygon', positions: outline, colour: COLOUR, lineWidth: 1, isDashed: true },
    { kind: 'line', positions: [swath.from, swath.to], colour: COLOUR },
    createLabel('A', swath.from),
    createLabel('B', swath.to),
  ];
  if (component === 'across') shapes.push(createLabel('+', getPosition(length / 4, 1)));
  if (step)
    shapes.push({
      kind: 'line',
      positions: [getPosition(step.at, -1), getPosition(step.at, 1)],
      colour: COLOUR,
    });
  return shapes;
}

export const selectProfileView = createSelector(
  (app) => [
    selectPair(app).profile,
    selectDisplayedFields(app),
    selectConversion(app),
    selectResult(app, sensorModelQuery)?.output,
  ],
  (definition, fields, conversion, sensorModel) =>
    definition && fields && !fields.isLive && conversion
      ? computeProfileView(definition, fields, conversion, sensorModel)
      : undefined,
);

export const selectProfileShapes = createSelector(
  (app) => [selectProfileView(app)],
  (view) => (view ? createShapes(view) : []),
);

/** What is needed to measure the profile again, as [name, value] rows. */
export function listProfileSettings({
  swath,
  position,
  lengthUnit,
}: ProfileView): [string, number][] {
  const { at, gap, span } = position ?? {};
  const lengths = {
    'Swath width': swath.width,
    'Step at': at,
    'Exclusion distance': gap,
    'Fit each side over': span,
  };
  return [
    ...AXES.map((axis): [string, number] => [`A, ${axis} (px)`, swath.from[axis]]),
    ...AXES.map((axis): [string, number] => [`B, ${axis} (px)`, swath.to[axis]]),
    ...Object.entries(lengths).flatMap(([name, value]): [string, number][] =>
      value === undefined ? [] : [[`${name} (${lengthUnit})`, value]],
    ),
  ];
}

/** One row per bin. The settings and the step are repeated in each row, so that it stays one table. */
export function writeProfileCsv(view: ProfileView) {
  const { profile, label, unit, lengthUnit, step } = view;
  const constants = listProfileSettings(view);
  if (step)
    constants.push([`Step, B − A (${unit})`, step.size], [`Step sigma (${unit})`, step.sigma]);
  const header = [
    `Distance from A (${lengthUnit})`,
    `${label}, median (${unit})`,
    `NMAD (${unit})`,
  ];
  const rows = profile.distances.map((distance, bin) =>
    [
      distance,
      profile.medians[bin],
      profile.nmads[bin],
      ...constants.map(([, value]) => value),
    ].map((value) => Number(value.toPrecision(7))),
  );
  return writeCsv([...header, ...constants.map(([name]) => name)], rows);
}
