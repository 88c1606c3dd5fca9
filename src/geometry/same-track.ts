// Checks from their orbits that two images can be correlated.
import { mapAxes, pair, type AxisPair } from '../core/axes';
import { InputError } from '../core/errors';
import { intersectRects, uniteRects, createRect } from '../core/rect';
import { getBounds, type PairInfo } from '../model/raster';
import { RADIANS_PER_DEGREE } from './ellipsoid';
import { describeOrbitGap } from './orbit';
import { createRangeDopplerModel, GroundPosition } from './range-doppler';

/**
 * Passes of one track lie within a few kilometres, and a degree is 15 km from orbit: beyond the
 * critical baseline of any sensor. Neighbouring tracks differ by several degrees.
 */
const MAX_LOOK_DIFFERENCE_DEGREES = 1;
const PROBE_FRACTIONS = [0.5, 0, 1];

/** Throws unless a raw pair sees common ground from one track. */
export function checkSameTrack({ reference, secondary }: PairInfo): void {
  // An orbit that misses its image is refused where terrain needs it.
  if ([reference, secondary].some(({ radar, height }) => describeOrbitGap(radar!, height))) return;
  const [first, second] = [reference, secondary].map(({ radar }) =>
    createRangeDopplerModel(radar!),
  );
  const ground = new GroundPosition();
  const pixels: AxisPair[] = [];
  let [locatedCount, degrees] = [0, NaN];
  for (const rowFraction of PROBE_FRACTIONS) {
    for (const columnFraction of PROBE_FRACTIONS) {
      const [row, column] = [
        rowFraction * (reference.height - 1),
        columnFraction * reference.width,
      ];
      if (!first.locateAtHeight(row, column, 0, ground)) continue;
      locatedCount++;
      const pixel = { azimuth: NaN, range: NaN };
      if (!second.project(ground, pixel)) continue;
      pixels.push(mapAxes((axis) => Math.round(pixel[axis])));
      const { look } = first.getViewVectors(row, column, ground);
      const other = second.getViewVectors(pixel.azimuth, pixel.range, ground).look;
      degrees ||=
        Math.hypot(...look.map((value, axis) => value - other[axis])) / RADIANS_PER_DEGREE;
    }
  }
  if (locatedCount === 0) return;
  const names = `${reference.name} and ${secondary.name}`;
  const tracks = [reference, secondary].map(({ radar }) => radar!.track);
  const hasOtherTrack = tracks.every(Boolean) && tracks[0] !== tracks[1];
  if (degrees > MAX_LOOK_DIFFERENCE_DEGREES || (pixels.length === 0 && hasOtherTrack)) {
    const cause = hasOtherTrack
      ? `relative orbits ${tracks.join(' and ')}`
      : `their look directions differ by ${degrees.toFixed(1)}°`;
    throw new InputError(
      `${names} are from different tracks (${cause}), so their speckle and their radar geometry do not match. Choose two passes of one track.`,
    );
  }
  const footprint = uniteRects(pixels.map((pixel) => createRect(pixel, pair(1))));
  // Where a corner is beyond the secondary's orbit, the remaining points do not bound the footprint.
  const isBounded = pixels.length === locatedCount;
  if (pixels.length === 0 || (isBounded && !intersectRects(footprint, getBounds(secondary)))) {
    throw new InputError(
      `${names} cover no common ground, according to their orbits: they are from different tracks, frames or swaths. Choose two passes over one area.`,
    );
  }
}
