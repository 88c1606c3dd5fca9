import { mapAxes, pair, addPairs } from '../../../core/axes';
import { formatSize, formatFixed } from '../../../core/format';
import { findSurfaceCell, listWindowCorners } from '../../../pipeline/tuning/window-view';
import classes from './Inspector.module.css';
import { createAmplitudeScale, Crosshair, Outline, Picture, createSurfaceScale } from './Picture';
import type { PinView } from './preview';

export interface PicturedView {
  readonly view: PinView;
  readonly pictures: NonNullable<PinView['pictures']>;
}

export function WindowPictures({ view: { result, params }, pictures }: PicturedView) {
  const { reference, secondary, surface, zoom, secondPeak } = pictures;
  const secondCell = secondPeak && findSurfaceCell(surface, secondPeak.offset);
  const { window, search } = params;
  const peak = findSurfaceCell(surface, result);
  const centre = mapAxes((axis) => (window[axis] - 1) / 2);
  const deformed = listWindowCorners(result, addPairs(centre, peak), 1);
  const zoomSpan = ((zoom.width - 1) * zoom.stepPx) / 2;
  const searchText = search.azimuth === search.range ? search.range : formatSize(search);
  return (
    <div className={classes.pictures}>
      <Picture
        label="Reference"
        note={formatSize(window)}
        plane={reference}
        createScale={createAmplitudeScale}
      >
        <Outline corners={listWindowCorners(result, centre, 0)} />
      </Picture>
      <Picture
        label="Secondary"
        note={formatSize(pair(secondary.height, secondary.width))}
        plane={secondary}
        createScale={createAmplitudeScale}
      >
        {result.status === 'ok' && <Outline corners={deformed} />}
        {result.status === 'ok' && !deformed && (
          <rect
            x={peak.range - 0.5}
            y={peak.azimuth - 0.5}
            width={window.range}
            height={window.azimuth}
          />
        )}
      </Picture>
      <Picture
        label="Correlation"
        note={`±${searchText} px`}
        plane={surface}
        createScale={createSurfaceScale}
      >
        <Crosshair cell={peak} plane={surface} />
        {secondCell && (
          <ellipse
            data-faint
            cx={secondCell.range}
            cy={secondCell.azimuth}
            rx={surface.width / 25}
            ry={surface.height / 25}
          />
        )}
      </Picture>
      <Picture
        label="Peak"
        note={`±${formatFixed(zoomSpan, 1)} px`}
        plane={zoom}
        createScale={createSurfaceScale}
        isSmooth
      >
        <Crosshair cell={findSurfaceCell(zoom, result)} plane={zoom} />
      </Picture>
    </div>
  );
}
