import { useLayers } from '../../map/app-state';
import { useMapViewport } from '../../map/camera';
import { getVisibleLayerViews } from '../../map/layer-view';
import { computeScaleKeys } from '../../map/scale-bar';
import { useScene } from '../../map/scene';
import classes from './MapView.module.css';

export function ScaleBar() {
  const views = getVisibleLayerViews(useScene(), useLayers());
  const viewport = useMapViewport((state) => state.viewport);
  if (!viewport) return null;
  return (
    <section aria-label="Scale" className={classes.scale}>
      {computeScaleKeys(viewport, views).map(({ lengthPx, path, text }, index) => (
        <div key={index}>
          <svg width={lengthPx} height={10} aria-hidden>
            <path d={path} transform="translate(0 5)" />
          </svg>
          {text}
        </div>
      ))}
    </section>
  );
}
