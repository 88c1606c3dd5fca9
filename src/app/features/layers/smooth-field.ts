import { defineQuery } from '../../store/query';
import { selectDisplayedFields } from '../quality/postprocessing';

/** The smooth field of the displayed offsets, computed while one of its layers is visible. */
export const smoothFieldQuery = defineQuery({
  errorTitle: 'Could not smooth the field',
  selectInput(app) {
    const isVisible = app.layers.getState().visible.some((id) => id.startsWith('smooth'));
    const fields = isVisible ? selectDisplayedFields(app) : undefined;
    const grid = fields?.record.layout;
    return fields && !fields.isLive && grid?.kind === 'grid' ? { fields, grid } : undefined;
  },
  run(app, { fields: { azimuth, range, flags, record }, grid }, signal) {
    const { azimuthVariance, rangeVariance } = record.results;
    const offsets = { azimuth, range, azimuthVariance, rangeVariance };
    return app.workers.callEngine('computeSmoothField', { grid, offsets, flags }, { signal });
  },
});
