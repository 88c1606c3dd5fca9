import { computeArea, AXES, pair, mapAxes, type AxisPair } from '../../core/axes';
import type { Plane } from '../../core/plane';
import { memoryRaster } from '../../io/rasters/memory-raster';
import { getSize, type ImagePair, type Raster } from '../../model/raster';
import type { Level, SearchContext } from './probe';
import { extractTexture } from './texture';

const MAX_BASE_PIXELS = 16e6;

function wrapAsRaster({ height, width, values }: Plane): Raster {
  return memoryRaster({ height, width, sampleType: 'Float32' }, values);
}

/** The size on each axis of the smaller image, or of the larger. */
export function getMaxSize({ reference, secondary }: ImagePair, choose: typeof Math.min): AxisPair {
  return mapAxes((axis) => choose(getSize(reference.info)[axis], getSize(secondary.info)[axis]));
}

/** The fewest looks, a power of two, that bring `size` down to `target`. */
export function computeLooks(size: number, target: number): number {
  return 2 ** Math.max(0, Math.ceil(Math.log2(size / target)));
}

export function createFullResolutionLevel(context: SearchContext): Level {
  return { ...context, looks: pair(1) };
}

/** Runs `work` on the texture of a reduced pair, then frees it on the GPU. */
export async function withReducedImages<T>(
  { engine, signal }: SearchContext,
  looks: AxisPair,
  planes: readonly Plane[],
  work: (level: Level) => Promise<T>,
): Promise<T> {
  const [reference, secondary] = planes.map((plane) => wrapAsRaster(extractTexture(plane)));
  try {
    return await work({ engine, signal, looks, images: { reference, secondary } });
  } finally {
    engine.forget(reference);
    engine.forget(secondary);
  }
}

/** A pair at any power-of-two looks from `baseLooks` up. The files are read once, when first needed. */
export class Pyramid {
  readonly baseLooks: AxisPair;
  #base?: Promise<Plane[]>;

  constructor(private readonly context: SearchContext) {
    const size = getMaxSize(context.images, Math.max);
    const looks = Math.max(
      4,
      computeLooks(Math.sqrt(computeArea(size)), Math.sqrt(MAX_BASE_PIXELS)),
    );
    this.baseLooks = mapAxes((axis) => Math.min(looks, computeLooks(size[axis], 512)));
  }

  async withLevel<T>(wanted: AxisPair, work: (level: Level) => Promise<T>): Promise<T> {
    const { baseLooks, context } = this;
    const { engine, images, signal } = context;
    const reduce = (rasters: Raster[], looks: AxisPair) =>
      Promise.all(rasters.map((raster) => engine.multilook(raster, looks, signal)));
    const base = await (this.#base ??= reduce([images.reference, images.secondary], baseLooks));
    const looks = mapAxes((axis) => Math.max(wanted[axis], baseLooks[axis]));
    const further = mapAxes((axis) => looks[axis] / baseLooks[axis]);
    const isBase = AXES.every((axis) => further[axis] === 1);
    if (isBase) return withReducedImages(context, looks, base, work);
    const rasters = base.map(wrapAsRaster);
    const planes = await reduce(rasters, further).finally(() => {
      for (const raster of rasters) engine.forget(raster);
    });
    return withReducedImages(context, looks, planes, work);
  }
}
