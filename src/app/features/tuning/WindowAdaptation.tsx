import { AXES, ZERO, roundPair } from '../../../core/axes';
import { formatFixed, formatSize } from '../../../core/format';
import { listWindowCorners } from '../../../pipeline/tuning/window-view';
import { floorToNiceStep } from '../../map/colour-scale';
import classes from './Inspector.module.css';
import { createAmplitudeScale, Outline, Picture } from './Picture';
import pictureClasses from './Picture.module.css';
import type { PicturedView } from './WindowPictures';

/** The deformation is exaggerated up to this gradient, by at most `MAX_GAIN`. */
const DRAWN_GRADIENT = 0.3;
const MAX_GAIN = 20;

const getMaxGradient = (gradient: readonly number[]) => Math.max(...gradient.map(Math.abs));

/** The nominal window and the one that was used, to one scale. */
function WindowShape({
  view: { result, params },
  gain,
}: Pick<PicturedView, 'view'> & { gain: number }) {
  const { azimuth: height, range: width } = params.window;
  const corners = listWindowCorners(result, ZERO, gain) ?? [];
  const extents = corners.flatMap((corner) =>
    AXES.map((axis) => Math.abs(corner[axis]) / params.window[axis]),
  );
  const scale = 2.2 * Math.max(0.5, ...extents);
  const viewBox = [-width / 2, -height / 2, width, height].map((value) => scale * value).join(' ');
  return (
    <figure
      className={pictureClasses.picture}
      aria-label="The window that was used, over the nominal one"
    >
      <div className={pictureClasses.frame}>
        <svg viewBox={viewBox} preserveAspectRatio="none" aria-hidden>
          <rect data-faint x={-width / 2} y={-height / 2} width={width} height={height} />
          <Outline corners={corners} />
        </svg>
      </div>
      <figcaption>
        Window <span>deformation ×{gain}</span>
      </figcaption>
    </figure>
  );
}

/** What the method `adaptive` did with a window. */
export function WindowAdaptation({ view, pictures: { reference, adaptation } }: PicturedView) {
  if (!adaptation) return null;
  const { passes, shifted, warped } = adaptation;
  const gain = floorToNiceStep(
    Math.min(
      MAX_GAIN,
      Math.max(1, DRAWN_GRADIENT / getMaxGradient(passes.at(-1)?.gradient ?? [0])),
    ),
  );
  return (
    <>
      <div className={classes.pictures}>
        <Picture label="Before warping" plane={shifted} createScale={createAmplitudeScale} />
        <Picture label="After warping" plane={warped} createScale={createAmplitudeScale} />
        <WindowShape view={view} gain={gain} />
        <Picture
          label="To match"
          note="reference"
          plane={reference}
          createScale={createAmplitudeScale}
        />
      </div>
      <table aria-label="Passes" className={classes.table}>
        <thead>
          <tr>
            <th title="Pass">#</th>
            <th>Azimuth</th>
            <th>Range</th>
            <th>Window</th>
            <th title="The largest of the four gradients of the offset">Grad.</th>
            <th>Peak</th>
          </tr>
        </thead>
        <tbody>
          {passes.map(({ offset, windowSize, gradient, peak }, index) => (
            <tr key={index}>
              <th scope="row">{index + 1}</th>
              {AXES.map((axis) => (
                <td key={axis}>{formatFixed(offset[axis], 2)}</td>
              ))}
              <td>{formatSize(roundPair(windowSize))}</td>
              <td>{formatFixed(getMaxGradient(gradient), 3)}</td>
              <td>{formatFixed(peak, 2)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
