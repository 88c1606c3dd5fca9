// The offsets of stable ground between two radar grids, and the ground that the radar cannot see.
// Each row of nodes walks the terrain's profile across the track once. That gives every node its
// ground position without iteration, and shows layover and shadow on the way.
import { mapAxes, type AxisPair } from '../core/axes';
import { clamp } from '../core/math';
import { Status } from '../model/offset-field';
import type { RadarGeometry } from '../model/radar-geometry';
import type { Terrain } from '../model/terrain';
import type { Warp } from '../model/warp';
import { fromCartesian, wrapLongitude } from './ellipsoid';
import { createRangeDopplerModel, GroundPosition, type RangeDopplerModel } from './range-doppler';

export interface GeometricOffsets extends Pick<Warp, 'step' | 'scale' | 'getNodes'> {
  /** Secondary minus reference position, interpolated as the resampler does. */
  getOffset(this: void, row: number, column: number, out: { azimuth: number; range: number }): void;
  /** `Status.ok`, or why the window with this first pixel and size cannot be measured. */
  getStatus(this: void, row: number, column: number, size: AxisPair): number;
}

interface NodeRow {
  /** (range, azimuth) pairs. */
  readonly offsets: Float32Array;
  /** The status of every `STATUS_CELL_PX`th column. Absent if all are `ok`. */
  readonly statuses?: Uint8Array;
}

/** Nodes are no further apart on the ground, and closer where a 45° slope would add `MAX_NODE_DIFFERENCE_PX`. */
const MAX_NODE_SPACING_METRES = 128;
const MAX_NODE_DIFFERENCE_PX = 0.1;
const MIN_STEP_PX = 4;
const MAX_STEP_PX = 64;
const MAX_PROFILE_SAMPLES_PER_NODE = 2;
/** A straight line between two anchors stays within a decimetre of the ellipsoid. */
const ANCHOR_SPACING_METRES = 2000;
/** Nodes reach this far past the first and last column, for searches and filters. */
const MARGIN_PX = 256;
const STATUS_CELL_PX = 4;
/** A window's status is sampled at this many positions on each axis. */
const STATUS_SAMPLE_COUNT = 8;
/** Layover is bright and dominates a match. Shadow only adds noise. */
const MAX_LAYOVER_FRACTION = 1 / 4;
const MAX_SHADOW_FRACTION = 1 / 2;
const [HAS_TERRAIN, IS_LIT, IS_FOLDED] = [1, 2, 4];

/** Pixel sizes on the ground and derivatives of the secondary's position, at one pixel. */
function measureSampling(
  reference: RangeDopplerModel,
  secondary: RangeDopplerModel,
  { azimuth, range }: AxisPair,
  height: number,
) {
  const [centre, below, beside, above] = [
    [0, 0, 0],
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ].map(([rows, columns, metres]) => {
    const [ground, pixel] = [new GroundPosition(), { azimuth: NaN, range: NaN }];
    reference.locateAtHeight(azimuth + rows, range + columns, height + metres, ground);
    secondary.project(ground, pixel);
    return { ground, pixel };
  });
  const neighbours = { azimuth: below, range: beside };
  const { x, y, z } = centre.ground;
  return {
    groundSpacing: mapAxes((axis) => {
      const { ground } = neighbours[axis];
      return Math.hypot(ground.x - x, ground.y - y, ground.z - z) || 1;
    }),
    scale: mapAxes((axis) => neighbours[axis].pixel[axis] - centre.pixel[axis] || 1),
    pixelsPerMetre:
      Math.hypot(
        above.pixel.azimuth - centre.pixel.azimuth,
        above.pixel.range - centre.pixel.range,
      ) || 0,
  };
}

/**
 * Visits the terrain below a row from near to far range, as Earth-fixed positions that are NaN in
 * voids. The profile starts early enough to include all that can shadow `firstColumn`.
 */
function walkProfile(
  model: RangeDopplerModel,
  terrain: Terrain,
  row: number,
  [firstColumn, lastColumn]: readonly [number, number],
  sensor: Float64Array,
  spacingMetres: number,
  visit: (x: number, y: number, z: number) => void,
): void {
  const { minHeight, maxHeight, getHeight } = terrain;
  const [near, far] = [new GroundPosition(), new GroundPosition()];
  if (!model.locateAtHeight(row, lastColumn, maxHeight, far)) return;
  // An aircraft's first range may be shorter than its altitude. The profile then starts at nadir.
  const isNearLocated = model.locateAtHeight(row, firstColumn, minHeight, near);
  const start = isNearLocated ? [near.x, near.y, near.z] : [...sensor.subarray(0, 3)];
  const chord = [far.x - start[0], far.y - start[1], far.z - start[2]];
  const length = Math.hypot(...chord);
  const lead = isNearLocated ? maxHeight - minHeight : 0;
  const anchorCount = Math.ceil((lead + length) / ANCHOR_SPACING_METRES);
  const sampleCount = Math.ceil((lead + length) / anchorCount / spacingMetres);
  /** Latitude, longitude, the position on the ellipsoid, and the up vector. */
  const createAnchor = (index: number) => {
    const fraction = (((lead + length) * index) / anchorCount - lead) / length;
    const [x, y, z] = start.map((value, axis) => value + fraction * chord[axis]);
    const { latitude, longitude } = fromCartesian([x, y, z]);
    const [base, top] = [
      near.setGeodetic(latitude, longitude, 0),
      far.setGeodetic(latitude, longitude, 1),
    ];
    return Float64Array.of(
      latitude,
      longitude,
      base.x,
      base.y,
      base.z,
      top.x - base.x,
      top.y - base.y,
      top.z - base.z,
    );
  };
  for (let index = 0, from = createAnchor(0), to; index < anchorCount; index++, from = to) {
    to = createAnchor(index + 1);
    to[1] = wrapLongitude(to[1], from[1]);
    const change = to.map((value, field) => (value - from[field]) / sampleCount);
    for (let sample = 0; sample < sampleCount; sample++) {
      const height = getHeight(
        from[0] + sample * change[0],
        wrapLongitude(from[1] + sample * change[1], 0),
      );
      visit(
        from[2] + sample * change[2] + height * (from[5] + sample * change[5]),
        from[3] + sample * change[3] + height * (from[6] + sample * change[6]),
        from[4] + sample * change[4] + height * (from[7] + sample * change[7]),
      );
    }
  }
}

/** Rows of nodes are solved when first needed. `size` is that of the reference. */
export function createGeometricOffsets(
  referenceRadar: RadarGeometry,
  secondaryRadar: RadarGeometry,
  size: AxisPair,
  terrain: Terrain,
): GeometricOffsets {
  const [reference, secondary] = [referenceRadar, secondaryRadar].map(createRangeDopplerModel);
  const { nearRangeMetres, rangeSpacingMetres, lookSide } = referenceRadar;
  const meanHeight = (terrain.minHeight + terrain.maxHeight) / 2;
  const centre = mapAxes((axis) => size[axis] / 2);
  const { groundSpacing, scale, pixelsPerMetre } = measureSampling(
    reference,
    secondary,
    centre,
    meanHeight,
  );
  const nodeSpacing = Math.min(
    MAX_NODE_SPACING_METRES,
    Math.max(MAX_NODE_DIFFERENCE_PX / pixelsPerMetre, terrain.postingMetres),
  );
  const step = mapAxes((axis) =>
    clamp(Math.round(nodeSpacing / groundSpacing[axis]), MIN_STEP_PX, MAX_STEP_PX),
  );
  const profileSpacing = clamp(
    terrain.postingMetres,
    nodeSpacing / MAX_PROFILE_SAMPLES_PER_NODE,
    nodeSpacing,
  );
  const firstNode = -Math.ceil(MARGIN_PX / step.range);
  const nodeCount = Math.ceil(size.range / step.range) - 2 * firstNode + 1;
  const cellCount = Math.ceil(size.range / STATUS_CELL_PX) + 1;
  const positions = new Float64Array(3 * nodeCount);
  const coverage = new Uint8Array(cellCount);
  const sensor = new Float64Array(9);

  /** Fills `positions` and `coverage`. In layover a node takes the first of its positions. */
  function locateNodes(row: number): void {
    positions.fill(NaN);
    coverage.fill(0);
    reference.getState(row, centre.range, sensor);
    const [sx, sy, sz, vx, vy, vz] = sensor;
    const across = [vy * sz - vz * sy, vz * sx - vx * sz, vx * sy - vy * sx];
    const [ax, ay, az] = across.map((value) => (lookSide === 'right' ? value : -value));
    const previous = new Float64Array(4).fill(NaN);
    const horizon = Float64Array.of(0);
    const columns = [
      (firstNode - 1) * step.range,
      (firstNode + nodeCount + 1) * step.range,
    ] as const;
    walkProfile(reference, terrain, row, columns, sensor, profileSpacing, (x, y, z) => {
      const slantRange = Math.sqrt((x - sx) ** 2 + (y - sy) ** 2 + (z - sz) ** 2);
      // Proportional to the sine of the look angle.
      const look = ((x - sx) * ax + (y - sy) * ay + (z - sz) * az) / slantRange;
      const from = previous[3];
      const to = look > 0 ? (slantRange - nearRangeMetres) / rangeSpacingMetres : NaN;
      const isLit = look >= horizon[0];
      if (isLit) horizon[0] = look;
      const low = Math.min(from, to);
      const high = Math.max(from, to);
      const flags = HAS_TERRAIN | (isLit ? IS_LIT | (to < from ? IS_FOLDED : 0) : 0);
      const lastCell = Math.min(high / STATUS_CELL_PX, cellCount - 1);
      for (let cell = Math.max(Math.ceil(low / STATUS_CELL_PX), 0); cell <= lastCell; cell++)
        coverage[cell] |= flags;
      const lastNode = Math.min(high / step.range - firstNode, nodeCount - 1);
      for (
        let node = Math.max(Math.ceil(low / step.range) - firstNode, 0);
        node <= lastNode;
        node++
      ) {
        if (!Number.isNaN(positions[3 * node])) continue;
        const weight = ((node + firstNode) * step.range - from) / (to - from);
        positions[3 * node] = previous[0] + weight * (x - previous[0]);
        positions[3 * node + 1] = previous[1] + weight * (y - previous[1]);
        positions[3 * node + 2] = previous[2] + weight * (z - previous[2]);
      }
      previous[0] = x;
      previous[1] = y;
      previous[2] = z;
      previous[3] = to;
    });
  }

  const ground = new GroundPosition();
  const [own, other] = [
    { azimuth: NaN, range: NaN },
    { azimuth: NaN, range: NaN },
  ];

  function solveRow(nodeRow: number): NodeRow {
    const row = nodeRow * step.azimuth;
    locateNodes(row);
    const offsets = new Float32Array(2 * nodeCount);
    for (let node = 0; node < nodeCount; node++) {
      const column = (node + firstNode) * step.range;
      ground.x = positions[3 * node];
      ground.y = positions[3 * node + 1];
      ground.z = positions[3 * node + 2];
      // The samples beside a void still pass through the filters of the windows around it.
      if (Number.isNaN(ground.x)) reference.locateAtHeight(row, column, meanHeight, ground);
      // The position is within metres of the node, and the remainder is taken as linear.
      if (reference.project(ground, own) && secondary.project(ground, other)) {
        offsets[2 * node] = other.range - column + scale.range * (column - own.range);
        offsets[2 * node + 1] = other.azimuth - row + scale.azimuth * (row - own.azimuth);
      } else {
        offsets[2 * node] = offsets[2 * node + 1] = NaN;
      }
    }
    // Before nadir or beyond an orbit there is no solution, and the nearest one is held.
    const firstSolved = offsets.findIndex(Number.isFinite);
    for (let index = 0; index < offsets.length; index++) {
      if (Number.isNaN(offsets[index]))
        offsets[index] =
          firstSolved < 0
            ? 0
            : offsets[index < firstSolved ? firstSolved + (index % 2) : index - 2];
    }
    if (firstSolved < 0) coverage.fill(0);
    let statuses: Uint8Array | undefined;
    for (let cell = 0; cell < cellCount; cell++) {
      const flags = coverage[cell];
      if (flags === (HAS_TERRAIN | IS_LIT)) continue;
      statuses ??= new Uint8Array(cellCount).fill(Status.ok);
      statuses[cell] = !flags
        ? Status.noTerrain
        : flags & IS_FOLDED
          ? Status.layover
          : Status.shadow;
    }
    return { offsets, statuses };
  }

  const rows: NodeRow[] = [];
  const getRow = (nodeRow: number) => (rows[nodeRow] ??= solveRow(nodeRow));
  const clampNode = (node: number) => clamp(node - firstNode, 0, nodeCount - 1);

  return {
    step,
    scale,
    getNodes(nodeRow, first, count) {
      const { offsets } = getRow(nodeRow);
      const nodes = new Float32Array(2 * count);
      for (let index = 0; index < count; index++) {
        const node = clampNode(first + index);
        nodes[2 * index] = offsets[2 * node];
        nodes[2 * index + 1] = offsets[2 * node + 1];
      }
      return nodes;
    },
    getOffset(row, column, out) {
      const y = row / step.azimuth;
      const x = column / step.range;
      const top = getRow(Math.floor(y)).offsets;
      const bottom = getRow(Math.floor(y) + 1).offsets;
      const left = 2 * clampNode(Math.floor(x));
      const right = 2 * clampNode(Math.floor(x) + 1);
      const interpolate = (axis: number) => {
        const upper =
          top[left + axis] + (x - Math.floor(x)) * (top[right + axis] - top[left + axis]);
        const lower =
          bottom[left + axis] + (x - Math.floor(x)) * (bottom[right + axis] - bottom[left + axis]);
        return upper + (y - Math.floor(y)) * (lower - upper);
      };
      out.range = interpolate(0);
      out.azimuth = interpolate(1);
    },
    getStatus(row, column, { azimuth: height, range: width }) {
      let [layoverCount, shadowCount] = [0, 0];
      for (let i = 0.5; i < STATUS_SAMPLE_COUNT; i++) {
        const { statuses } = getRow(
          Math.round((row + (i * height) / STATUS_SAMPLE_COUNT) / step.azimuth),
        );
        for (let j = 0.5; statuses && j < STATUS_SAMPLE_COUNT; j++) {
          const status =
            statuses[Math.round((column + (j * width) / STATUS_SAMPLE_COUNT) / STATUS_CELL_PX)];
          if (status === Status.noTerrain) return status;
          layoverCount += Number(status === Status.layover);
          shadowCount += Number(status === Status.shadow);
        }
      }
      if (layoverCount > MAX_LAYOVER_FRACTION * STATUS_SAMPLE_COUNT ** 2) return Status.layover;
      return shadowCount > MAX_SHADOW_FRACTION * STATUS_SAMPLE_COUNT ** 2
        ? Status.shadow
        : Status.ok;
    },
  };
}
