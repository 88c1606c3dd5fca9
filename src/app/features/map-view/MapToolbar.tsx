import { SegmentedControl, Tooltip } from '@mantine/core';
import { Globe, Maximize, Minus, Plus } from 'lucide-react';
import { setProjection, useMapViewport, zoomBy } from '../../map/camera';
import { useScene } from '../../map/scene';
import { fitImage, useView, type Projection } from '../../store/view';
import { IconButton } from '../../components/IconButton';
import { LayerSwitch } from '../layers/LayerSwitch';
import classes from './MapView.module.css';

const PROJECTIONS: readonly { value: Projection; label: string; help: string; needs?: string }[] = [
  { value: 'radar', label: 'Radar', help: 'The image as it is stored, with square pixels.' },
  {
    value: 'ground',
    label: 'Ground',
    help: 'The same, stretched to its true shape on the ground.',
    needs: 'Needs the reference’s pixel spacing and incidence, or its location.',
  },
  {
    value: 'geographic',
    label: 'Geographic',
    help: 'On the Earth, with north up.',
    needs:
      'Needs a location: a geotransform, a geolocation grid, or latitude and longitude rasters.',
  },
];

export function MapToolbar() {
  const projections = useScene((scene) => scene.projections);
  const projection = useMapViewport(({ viewport }) => viewport?.projection.name ?? 'radar');
  const showsBasemap = useView((viewport) => viewport.showsBasemap);
  return (
    <div className={classes.toolbar}>
      <div className={classes.tools}>
        <SegmentedControl
          aria-label="View"
          bg="transparent"
          p={1}
          withItemsBorders={false}
          value={projection}
          onChange={(value) => setProjection(value as Projection)}
          data={PROJECTIONS.map(({ value, label, help, needs }) => ({
            value,
            disabled: !projections[value],
            label: (
              <Tooltip label={projections[value] ? help : needs}>
                <span>{label}</span>
              </Tooltip>
            ),
          }))}
        />
        {projection === 'geographic' && (
          <IconButton
            icon={Globe}
            label="Online basemap (tells openstreetmap.org where you look)"
            pressed={showsBasemap}
            onClick={() => useView.setState({ showsBasemap: !showsBasemap })}
          />
        )}
      </div>
      <div className={classes.tools}>
        <IconButton icon={Plus} label="Zoom in" onClick={() => zoomBy(1)} />
        <IconButton icon={Minus} label="Zoom out" onClick={() => zoomBy(-1)} />
        <IconButton icon={Maximize} label="Fit the image" onClick={fitImage} />
      </div>
      <LayerSwitch className={classes.tools} />
    </div>
  );
}
