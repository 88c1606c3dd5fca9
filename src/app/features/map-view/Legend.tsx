import { Anchor } from '@mantine/core';
import { useMapViewport } from '../../map/camera';
import { BASEMAP_CREDIT } from '../../map/raster/basemap';
import { getVisibleLayerViews, selectLegendViews } from '../../map/layer-view';
import { useScene } from '../../map/scene';
import { useLayers } from '../../map/app-state';
import { useView } from '../../store/view';
import { LayerLegend } from '../layers/ColourBar';
import classes from './MapView.module.css';

export function Legend() {
  // Under a result layer the amplitude is only a background, so its colour bar is left out.
  const views = selectLegendViews(getVisibleLayerViews(useScene(), useLayers())).filter(
    ({ id }, index) => index === 0 || (id !== 'amplitude' && id !== 'secondary'),
  );
  const isGeographic = useMapViewport(
    ({ viewport }) => viewport?.projection.stereographic !== undefined,
  );
  const hasBasemap = useView(({ showsBasemap }) => showsBasemap) && isGeographic;
  if (views.length === 0 && !hasBasemap) return null;
  return (
    <section aria-label="Legend" className={classes.legend}>
      {views.map((view) => (
        <LayerLegend key={view.id} view={view} />
      ))}
      {hasBasemap && (
        <Anchor
          className={classes.credit}
          href="https://www.openstreetmap.org/copyright"
          target="_blank"
          rel="noreferrer"
        >
          {BASEMAP_CREDIT}
        </Anchor>
      )}
    </section>
  );
}
