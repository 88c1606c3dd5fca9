// Divides the reference into the parts that are each resampled from one burst of the secondary.
import { mapAxes, pair, ZERO, roundPair, type AxisPair } from '../../core/axes';
import { InputError } from '../../core/errors';
import {
  createUniformNodes,
  findBracket,
  interpolateGrid,
  type Bracket,
} from '../../core/interpolate';
import { moveRect, subtractRect, type Rect } from '../../core/rect';
import { isAliased } from '../../engine/band-limit';
import type { Engine } from '../../engine/engine';
import type { InterferogramSource } from '../../engine/interferogram';
import { computeCoordinateShift } from '../../geometry/alignment';
import { listBursts, type Burst } from '../../model/bursts';
import type { OffsetGrid } from '../../model/offset-grid';
import { getBounds, type ImagePair, type RasterInfo } from '../../model/raster';
import { SAMPLE_TYPES } from '../../model/sample-type';
import type { Warp } from '../../model/warp';
import { getBurstShift } from '../partition/assign-windows';
import {
  createCarrierModel,
  listBurstPairs,
  matchBursts,
  type BurstPair,
} from '../partition/burst-pairs';
import { getMeasuredCarrier } from './carrier';

/** Its warps and its phase are in the burst's own pixels. */
export interface CoregisteredPart extends InterferogramSource {
  /** The burst's first pixel, and the areas that it supplies, in the whole reference. */
  readonly origin: AxisPair;
  readonly areas: readonly Rect[];
}

const MAX_NODE_STEP = pair(8, 16);

export function createFlattenedError({ name }: RasterInfo): InputError {
  return new InputError(
    `${name} is flattened, or otherwise not band-limited, so interpolation would not preserve its phase. Use the products in radar geometry.`,
  );
}

/** Throws unless the samples of both images are complex, and can be interpolated. */
export async function assertCoregistrable({ reference, secondary }: ImagePair): Promise<void> {
  for (const { info } of [reference, secondary]) {
    if (!SAMPLE_TYPES[info.sampleType].isComplex)
      throw new InputError(
        `${info.name} holds ${info.sampleType} samples, which have no phase. Resampling needs a complex pair.`,
      );
  }
  const flattened = [reference, secondary].find(({ baseband }) => baseband);
  if (flattened || (await isAliased(secondary)))
    throw createFlattenedError((flattened ?? secondary).info);
}

/** The correction moves a pixel within the reference's grid, and `geometric` then maps it to the secondary. */
function createNodes(
  correction: OffsetGrid,
  origin: AxisPair,
  shift: AxisPair,
  geometric: BurstPair['warp'],
): Pick<Warp, 'step' | 'getNodes'> {
  const step = mapAxes((axis) => Math.min(MAX_NODE_STEP[axis], geometric?.step[axis] ?? Infinity));
  const width = correction.columns.length;
  // The rows of a patch have the same columns.
  let columns = { first: 0, brackets: [] as Bracket[] };
  const offset = { ...shift };
  return {
    step,
    getNodes(nodeRow, first, count) {
      const row = nodeRow * step.azimuth;
      const rowBracket = findBracket(correction.rows, origin.azimuth + row, 'hold');
      if (first !== columns.first || count !== columns.brackets.length) {
        const positions = createUniformNodes(origin.range + first * step.range, step.range, count);
        columns = {
          first,
          brackets: positions.map((at) => findBracket(correction.columns, at, 'hold')),
        };
      }
      const nodes = new Float32Array(2 * count);
      for (let index = 0; index < count; index++) {
        const column = (first + index) * step.range;
        const columnBracket = columns.brackets[index];
        const azimuth = interpolateGrid(correction.azimuth, width, rowBracket, columnBracket);
        const range = interpolateGrid(correction.range, width, rowBracket, columnBracket);
        geometric?.getOffset(row + azimuth, column + range, offset);
        nodes[2 * index] = range + offset.range;
        nodes[2 * index + 1] = azimuth + offset.azimuth;
      }
      return nodes;
    },
  };
}

/** A sample has the phase -4π range / wavelength, and the geometric offset gives the secondary's range. */
function describeGeometricPhase({ reference, secondary, warp }: BurstPair) {
  const [first, second] = [reference, secondary].map(({ radar }) => ({
    near: (2 * radar.nearRangeMetres) / (radar.wavelengthMetres ?? NaN),
    perColumn: (2 * radar.rangeSpacingMetres) / (radar.wavelengthMetres ?? NaN),
  }));
  if (!warp || Number.isNaN(first.near + second.near)) return undefined;
  const getCycles = (column: number, rangeOffset: number) =>
    second.near + (column + rangeOffset) * second.perColumn - first.near - column * first.perColumn;
  return { warp, getCycles };
}

export function hasDescribedBursts({ reference, secondary }: ImagePair): boolean {
  return [reference, secondary].every(
    ({ info: { radar } }) =>
      radar?.steeringDegreesPerSecond && (radar.bursts ?? radar.joinedBursts),
  );
}

export async function listCoregisteredParts(
  engine: Engine,
  images: ImagePair,
  correction: OffsetGrid,
): Promise<CoregisteredPart[]> {
  await assertCoregistrable(images);
  const { reference, secondary } = images;
  const unfiltered = { scale: pair(1), decimation: pair(1), bandShift: 0 };
  const pairs =
    (await listBurstPairs(engine, images)) ??
    (hasDescribedBursts(images) ? await matchBursts(images, false) : undefined);
  if (!pairs) {
    const shift = computeCoordinateShift(reference.info, secondary.info);
    const carrier = await getMeasuredCarrier(secondary);
    const nodes = createNodes(correction, ZERO, shift, undefined);
    return [
      {
        images,
        origin: ZERO,
        areas: [getBounds(reference.info)],
        storedShift: roundPair(shift),
        warp: { ...unfiltered, ...nodes, carrier, valid: getBounds(secondary.info) },
      },
    ];
  }
  const getValidArea = ({ rect, valid }: Burst) => moveRect(valid, pair(rect.row, rect.column));
  const validAreas = listBursts(reference.info).map(getValidArea);
  return Promise.all(
    pairs.map(async (bursts) => {
      const { warp: geometric, referenceFilter } = bursts;
      const origin = pair(bursts.reference.rect.row, bursts.reference.rect.column);
      const burstShift = getBurstShift(bursts);
      const shift = mapAxes((axis) => -burstShift[axis]);
      const filter = geometric ?? {
        ...unfiltered,
        valid: bursts.secondary.valid,
        carrier: await createCarrierModel(bursts.images.secondary, bursts.secondary),
      };
      // Where the bursts of a joined product overlap, the reference shows the later one.
      const own = getValidArea(bursts.reference);
      const later = validAreas.slice(
        validAreas.findIndex(({ row, column }) => row === own.row && column === own.column) + 1,
      );
      return {
        images: bursts.images,
        origin,
        areas: later.reduce(
          (areas, hole) => areas.flatMap((area) => subtractRect(area, hole)),
          [own],
        ),
        storedShift: ZERO,
        referenceFilter,
        geometricPhase: describeGeometricPhase(bursts),
        warp: { ...filter, ...createNodes(correction, origin, shift, geometric) },
      };
    }),
  );
}
