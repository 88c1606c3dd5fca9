import { tryCreateSensorModel } from '../../geometry/sensor-model';
import { selectLocatedInfo } from '../features/units/conversion';
import { defineQuery } from '../store/query';
import { createGeographicProjection } from './projection';

/** `sensorModelQuery` reports why an image has none. */
export const geographicProjectionQuery = defineQuery({
  selectInput(app) {
    const info = selectLocatedInfo(app);
    if (!info?.geolocation) return undefined;
    const { name, height, width, geolocation } = info;
    return { name, height, width, geolocation };
  },
  // The map keeps its projection while that on another terrain is computed.
  getScope: ({ name, height, width }) => `${name} ${height} ${width}`,
  async run(_, image) {
    const sensorModel = await tryCreateSensorModel(image.geolocation);
    return sensorModel && createGeographicProjection(image, sensorModel);
  },
});
