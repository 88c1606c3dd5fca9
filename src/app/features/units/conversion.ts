// The unit conversion of the displayed offsets, and the sensor model of the displayed image.
import { mapAxes } from '../../../core/axes';
import { getErrorMessage } from '../../../core/errors';
import { createConversion, type Conversion } from '../../../geometry/conversion';
import { createSensorModel } from '../../../geometry/sensor-model';
import { applyTerrain } from '../../../geometry/terrain-model';
import { hasStablePolygon } from '../../../postprocess/stable-ground';
import { createSelector, type AppStore } from '../../store/app-store';
import {
  editProject,
  selectPair,
  selectReferenceInfo,
  selectSecondaryHandle,
} from '../../store/project';
import { defineQuery, selectResult, type Query } from '../../store/query';
import {
  selectDisplayedFields,
  selectProcessedRun,
  type DisplayedFields,
  type ProcessedRun,
} from '../quality/postprocessing';
import { selectTerrain } from '../terrain/terrain';
import { selectShownRun } from '../runs/runs';
import type { UnitChoice } from '../../../model/unit-choice';

export const selectUnits = (app: AppStore) => selectPair(app).units;

export function setUnits(app: AppStore, changes: Partial<UnitChoice>): void {
  editProject(app, { units: { ...selectUnits(app), ...changes } });
}

interface ConversionInput {
  readonly fields: DisplayedFields;
  readonly processedRun?: ProcessedRun;
  readonly units: UnitChoice;
}

export const conversionQuery: Query<ConversionInput, Conversion> = {
  errorTitle: 'Could not convert the offsets',
  selectInput(app) {
    const fields = selectDisplayedFields(app);
    return fields && { fields, processedRun: selectProcessedRun(app), units: selectUnits(app) };
  },
  getScope: ({ fields }) => fields.record.layout,
  async run(app, { fields, processedRun, units }) {
    const { record: run, isDifference } = fields;
    const summary = hasStablePolygon(processedRun?.steps.regions)
      ? processedRun?.processed.summary
      : undefined;
    const stableMedian = summary && mapAxes((axis) => summary[axis].median);
    const conversion = await createConversion({ run, fields, stableMedian, isDifference }, units);
    // Every batch of a run changes `fields`, and a new conversion invalidates the map's textures.
    const previous = selectResult(app, conversionQuery);
    const isUnchanged =
      previous?.input.fields.record === run &&
      JSON.stringify(previous.output) === JSON.stringify(conversion);
    return (isUnchanged && previous.output) || conversion;
  },
};

/** It gives pixels while the chosen unit is withheld. */
export const selectConversion = (app: AppStore) => selectResult(app, conversionQuery)?.output;

function selectMapImageInfo(app: AppStore) {
  return (
    selectReferenceInfo(app) ??
    selectSecondaryHandle(app)?.info ??
    selectShownRun(app)?.record.reference
  );
}

export const selectLocatedInfo = createSelector(
  (app) => [selectMapImageInfo(app), selectTerrain(app)],
  (info, terrain) => info && applyTerrain(info, terrain),
);

export const sensorModelQuery = defineQuery({
  selectInput(app) {
    const { name, geolocation } = selectLocatedInfo(app) ?? {};
    return geolocation && { name, geolocation };
  },
  run: (app, { name, geolocation }) =>
    createSensorModel(geolocation).catch((error: unknown) => {
      const title = `${name} cannot be geolocated`;
      app.notify({ level: 'warning', title, message: getErrorMessage(error) });
      return undefined;
    }),
});
