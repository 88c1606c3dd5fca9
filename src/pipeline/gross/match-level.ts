import { AXES, computeArea, pair, mapAxes, type Axis, type AxisPair } from '../../core/axes';
import type { GridNodes } from '../../core/interpolate';
import { getSize } from '../../model/raster';
import { listCentres, listNeighbours, type OffsetGrid } from '../../model/offset-grid';
import type { WindowGrid } from '../../model/window-grid';
import {
  isWithin,
  matchProbes,
  NEAR_SEARCH,
  type Level,
  type Match,
  type ProbeShape,
} from './probe';

const MAX_NODES = 40_000;
const WIDE_SEARCH = pair(64);
const MAX_WIDE_SEARCHES = 1000;
const MAX_GROWTH_STEPS = 64;
/** In pixels of the level. Closer to the secondary's edge, a peak lies on the boundary of its search. */
const MIN_CLEARANCE = 3;

/** Windows that tile the reference without overlap, so that neighbouring matches are independent. */
function distributeWindows({ images }: Level, windowSide: number): WindowGrid {
  const size = getSize(images.reference.info);
  const window = mapAxes((axis) =>
    Math.min(windowSide, Math.max(8, 4 * Math.floor(size[axis] / 8))),
  );
  const thinning = Math.max(1, Math.sqrt(computeArea(size) / computeArea(window) / MAX_NODES));
  const skip = mapAxes((axis) =>
    Math.floor(size[axis] / Math.max(1, Math.floor(size[axis] / window[axis] / thinning))),
  );
  const count = mapAxes((axis) => Math.floor(size[axis] / skip[axis]));
  const start = mapAxes(
    (axis) => (size[axis] - (count[axis] - 1) * skip[axis] - window[axis]) >> 1,
  );
  return { kind: 'grid', window, start, skip, count };
}

/** Measures the offsets of one level at a grid of nodes, in full-resolution pixels. */
export class LevelMatcher {
  readonly #nodes: GridNodes;
  readonly #centres: AxisPair[];
  readonly #matches: (Match | undefined)[];
  /** For each node, the offsets that it was searched around. */
  readonly #tried: AxisPair[][];
  readonly #near: ProbeShape;
  /** Offsets this close count as the same motion. */
  readonly #agreement: AxisPair;

  constructor(
    private readonly level: Level,
    windowSide: number,
  ) {
    const { looks } = level;
    const grid = distributeWindows(level, windowSide);
    const { rows, columns } = listCentres(grid);
    const toFullResolution = (axis: Axis) => (centre: number) => (centre + 0.5) * looks[axis] - 0.5;
    const nodes = {
      rows: rows.map(toFullResolution('azimuth')),
      columns: columns.map(toFullResolution('range')),
    };
    this.#nodes = nodes;
    this.#centres = nodes.rows.flatMap((row) => nodes.columns.map((column) => pair(row, column)));
    this.#matches = this.#centres.map(() => undefined);
    this.#tried = this.#centres.map(() => []);
    const rawOversampling = computeArea(looks) === 1 ? 2 : 1;
    this.#near = { window: grid.window, search: NEAR_SEARCH, rawOversampling };
    this.#agreement = mapAxes((axis) => (looks[axis] * NEAR_SEARCH[axis]) / 4);
  }

  /** Searches each unmatched node around `expected`, unless that has been covered. */
  async searchAround(expected: (position: AxisPair) => AxisPair): Promise<void> {
    const tolerance = mapAxes((axis) => this.#agreement[axis] / 2);
    let previous: AxisPair | undefined;
    await this.#searchUntried((node) => {
      const offset = expected(this.#centres[node]);
      // Neighbours with one offset are planned together, which is far faster.
      if (!previous || !isWithin(previous, offset, tolerance)) previous = offset;
      return [previous];
    });
  }

  /** The unmatched nodes that have an unmatched neighbour. Those whose ground left the secondary do not count. */
  listGaps(): number[] {
    const { images, looks } = this.level;
    const size = getSize(images.secondary.info);
    const isUnmatched = (node: number) =>
      !this.#matches[node] &&
      AXES.every((axis) => {
        const position = this.#centres[node][axis] + (this.#tried[node].at(-1)?.[axis] ?? 0);
        const clearance = size[axis] / 2 - Math.abs(position / looks[axis] - size[axis] / 2);
        return clearance > this.#near.window[axis] / 2 + MIN_CLEARANCE;
      });
    return [...this.#centres.keys()].filter(
      (node) => isUnmatched(node) && listNeighbours(this.#nodes, node).some(isUnmatched),
    );
  }

  /**
   * Searches the remaining nodes around their neighbours' matches, which follows motion as it builds
   * up, and then widely, which finds motion beyond a sharp edge. NaN where nothing matches.
   */
  async finish(): Promise<OffsetGrid> {
    await this.#growMatches();
    const width = this.#nodes.columns.length;
    const failed = this.listGaps().filter(
      (node) => (Math.floor(node / width) + (node % width)) % 2 === 0,
    );
    const seeds = failed.filter((_, at) => at % Math.ceil(failed.length / MAX_WIDE_SEARCHES) === 0);
    await this.#search(seeds, { ...this.#near, search: WIDE_SEARCH, rawOversampling: 1 });
    await this.#growMatches();

    const matches = this.#matches;
    const agreeing = matches.map((match, node) =>
      listNeighbours(this.#nodes, node).filter((neighbour) => {
        const other = matches[neighbour];
        return match && other && isWithin(match.offset, other.offset, this.#agreement);
      }),
    );
    // However significant, a single match may be two bright targets: three connected nodes must agree.
    const isChained = (node: number) => agreeing[node].length > 1;
    const trusted = matches.map((match, node) =>
      isChained(node) || agreeing[node].some(isChained) ? match?.offset : undefined,
    );
    const plane = (axis: Axis) => Float32Array.from(trusted, (offset) => offset?.[axis] ?? NaN);
    return { ...this.#nodes, azimuth: plane('azimuth'), range: plane('range') };
  }

  /** Searches each of `chosen` around the last offset that was listed for it. */
  async #search(chosen: readonly number[], shape: ProbeShape): Promise<void> {
    const probes = chosen.map((node) => ({
      centre: this.#centres[node],
      around: this.#tried[node].at(-1)!,
    }));
    const found = await matchProbes(this.level, probes, shape);
    chosen.forEach((node, at) => (this.#matches[node] = found[at]));
  }

  /** Searches each unmatched node around its first new candidate. Returns whether there was any. */
  async #searchUntried(listCandidates: (node: number) => AxisPair[]): Promise<boolean> {
    const covered = mapAxes((axis) => 2 * this.#agreement[axis]);
    const chosen = [...this.#centres.keys()].filter((node) => {
      if (this.#matches[node]) return false;
      const tried = this.#tried[node];
      const untried = listCandidates(node).find(
        (offset) => !tried.some((old) => isWithin(old, offset, covered)),
      );
      return untried && tried.push(untried);
    });
    await this.#search(chosen, this.#near);
    return chosen.length > 0;
  }

  async #growMatches(): Promise<void> {
    const listNeighbourOffsets = (node: number) =>
      listNeighbours(this.#nodes, node).flatMap((other) => this.#matches[other]?.offset ?? []);
    for (let step = 0; step < MAX_GROWTH_STEPS; step++)
      if (!(await this.#searchUntried(listNeighbourOffsets))) return;
  }
}
