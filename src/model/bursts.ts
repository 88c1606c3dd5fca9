// The bursts of a TOPS image, each as an image of its own. No window may span two of them.
import { pair } from '../core/axes';
import { createRect, type Rect } from '../core/rect';
import { selectBurst, type RadarGeometry } from './radar-geometry';
import { getBounds, type Raster, type RasterInfo, type SampleReader } from './raster';

export interface Burst {
  /** Where it lies in its image. The bursts of a joined product overlap. */
  readonly rect: Rect;
  /** The samples that hold data, in the burst's own pixels, as `radar` is. */
  readonly valid: Rect;
  readonly radar: RadarGeometry;
}

/** An image in radar geometry that has no bursts counts as one. */
export function listBursts(info: RasterInfo): Burst[] {
  const { joinedBursts, ...radar } = info.radar!;
  if (joinedBursts) {
    return joinedBursts.map(({ origin, rect, valid, steeringDegreesPerSecond }) => ({
      rect,
      valid,
      radar: {
        ...radar,
        steeringDegreesPerSecond,
        firstLineSeconds: radar.firstLineSeconds + origin.azimuth * radar.lineIntervalSeconds,
        nearRangeMetres: radar.nearRangeMetres + origin.range * radar.rangeSpacingMetres,
      },
    }));
  }
  if (!radar.bursts) return [{ rect: getBounds(info), valid: getBounds(info), radar }];
  const { rowCount, list } = radar.bursts;
  return list.map(({ valid }, index) => ({
    rect: createRect(pair(index * rowCount, 0), pair(rowCount, info.width)),
    valid,
    radar: selectBurst(radar, index),
  }));
}

function createRowReader(raster: Raster, firstRow: number): SampleReader {
  const moveRect = (rect: Rect) => ({ ...rect, row: rect.row + firstRow });
  return {
    read: (rect, into, signal) => raster.read(moveRect(rect), into, signal),
    readEarly: raster.readEarly && ((rect, into) => raster.readEarly!(moveRect(rect), into)),
  };
}

const burstRasters = new WeakMap<Raster, readonly Raster[]>();

/** In the order of `listBursts`. The same objects each time, since the engine caches by identity. */
export function listBurstRasters(raster: Raster): readonly Raster[] {
  return burstRasters.getOrInsertComputed(raster, ({ info, readsWholeRows }) => {
    if (!info.radar?.joinedBursts && (info.radar?.bursts?.list.length ?? 1) === 1) return [raster];
    return listBursts(info).map(({ rect, radar }, index) => ({
      info: { ...info, height: rect.height, width: rect.width, geolocation: undefined, radar },
      readsWholeRows,
      ...(info.radar?.joinedBursts
        ? raster.getBurstReader!(index)
        : createRowReader(raster, rect.row)),
    }));
  });
}
