import { containsPoint, toPoint } from '../../map/box';
import { useMapViewport } from '../../map/camera';
import { formatDegrees } from '../../map/vectors/graticule';
import { getVisibleLayerViews } from '../../map/layer-view';
import { getFlagName, formatReadout } from '../../map/readout';
import { useScene } from '../../map/scene';
import { isImageLayer, useLayers } from '../../map/app-state';
import { usePointer } from '../../store/pointer';
import { useHovered } from '../layers/use-hovered';
import classes from './MapView.module.css';

const DEGREE_DECIMALS = 4;

function Reading({ name, children }: { name?: string; children: string | number | undefined }) {
  if (children === undefined) return null;
  return (
    <span>
      {name && <span className={classes.name}>{name} </span>}
      {children}{' '}
    </span>
  );
}

function Zoom() {
  const size = useMapViewport(({ viewport }) => viewport?.pixelSize.range);
  if (!size) return null;
  const ratio = Number(Math.max(size, 1 / size).toPrecision(2));
  return <Reading name="Zoom">{size < 1 ? `1:${ratio}` : `${ratio}:1`}</Reading>;
}

function Readings() {
  const scene = useScene();
  const layers = useLayers();
  const { position, window } = useHovered();
  const location = usePointer((pointer) => pointer.location);
  if (!position || !scene.projections.radar) return null;
  const isOnImage = containsPoint(scene.projections.radar.mesh.box, toPoint(position));
  const views = getVisibleLayerViews(scene, layers).reverse();
  const status = window && getFlagName(window);
  const renderValues = (isImage: boolean) =>
    views
      .filter(({ id }) => isImageLayer(id) === isImage && id !== 'status' && id !== 'arrows')
      .map(({ id, label }) => (
        <Reading key={id} name={label}>
          {formatReadout(id, scene, position, window)}
        </Reading>
      ));
  return (
    <>
      {isOnImage && <Reading name="Line">{Math.round(position.azimuth)}</Reading>}
      {isOnImage && <Reading name="Sample">{Math.round(position.range)}</Reading>}
      {location && (
        <Reading>
          {(['latitude', 'longitude'] as const)
            .map((kind) => formatDegrees(kind, location[kind], DEGREE_DECIMALS))
            .join(' ')}
        </Reading>
      )}
      {renderValues(false)}
      {(status !== 'ok' || layers.visible.includes('status')) && (
        <Reading name="Status">{status}</Reading>
      )}
      {renderValues(true)}
    </>
  );
}

export function StatusLine() {
  return (
    <section aria-label="Under the pointer" className={classes.status}>
      <div className={classes.readings}>
        <Readings />
      </div>
      <Zoom />
    </section>
  );
}
