// Turns a prior velocity map into offsets in the reference's pixels, for motion along the terrain.
import { InputError } from '../../core/errors';
import { createPixelLocator } from '../../geometry/pixel-locator';
import { computeIntervalDays } from '../../geometry/units';
import type { Prior } from '../../model/prior';
import { getPairInfo, type ImagePair } from '../../model/raster';
import type { WindowOffsets } from '../../model/run-record';
import { windowCentre, windowCount, type WindowLayout } from '../../model/window-grid';

/** In a denser grid, neighbouring windows share one sample of the prior. */
const MAX_SAMPLE_COUNT = 100_000;

/** NaN for the windows where `prior` has no value. */
export async function computePriorOffsets(
  images: ImagePair,
  prior: Prior,
  layout: WindowLayout,
): Promise<WindowOffsets> {
  const days = computeIntervalDays(getPairInfo(images));
  if (!days)
    throw new InputError(
      'A prior needs the time interval of the pair. Give both dates, with their times if the tracks differ.',
    );
  const locate = await createPixelLocator(images.reference.info, images.terrain, 'A prior');
  const count = windowCount(layout);
  const width = layout.kind === 'grid' ? layout.count.range : count;
  const stride = layout.kind === 'grid' ? Math.ceil(Math.sqrt(count / MAX_SAMPLE_COUNT)) : 1;
  const [azimuth, range] = [0, 1].map(() => new Float32Array(count));
  for (let row = 0; row < count / width; row += stride) {
    const rowEnd = Math.min(row + stride, count / width);
    for (let column = 0; column < width; column += stride) {
      const columnEnd = Math.min(column + stride, width);
      const ground = locate(
        windowCentre(layout, ((row + rowEnd - 1) >> 1) * width + ((column + columnEnd - 1) >> 1)),
      );
      const moved = ground && (await prior.advance(ground.position, days));
      const offset = moved && ground.getOffset(moved);
      for (let start = row * width; start < rowEnd * width; start += width) {
        azimuth.fill(offset?.azimuth ?? NaN, start + column, start + columnEnd);
        range.fill(offset?.range ?? NaN, start + column, start + columnEnd);
      }
    }
  }
  return { azimuth, range };
}
