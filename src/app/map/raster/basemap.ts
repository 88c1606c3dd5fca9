import { clamp } from '../../../core/math';
import {
  EQUATORIAL_RADIUS,
  wrapLongitude,
  RADIANS_PER_DEGREE,
  type LatLon,
} from '../../../geometry/ellipsoid';
import { BASEMAP_ORIGIN } from '../../../core/content-policy';
import { reportError } from '../app-state';
import { computeBoundingBox, sampleBox, intersectBoxes, type Box, type Point } from '../box';
import { COLOUR_TABLES } from '../colour-scale';
import type { RasterDrawItem } from './raster-layer';
import type { TextureCache } from './texture-cache';
import { WarpMesh } from '../mesh';
import type { MapViewport } from '../viewport';
import type { StereographicProjection } from '../projection';

export const BASEMAP_CREDIT = '© OpenStreetMap contributors';

const TILE_PX = 256;
const LEVELS = { min: 3, max: 18 };
const MERCATOR_LIMIT_DEGREES = 85.05;
const MAX_VISIBLE_TILES = 64;
const MAX_CACHED_TILES = 192;
const DIVISIONS = 8;
/** Dimmed, so that the data stand out. */
const OPACITY = 0.6;

interface Tile {
  readonly request: AbortController;
  readonly mesh: WarpMesh;
  bitmap?: ImageBitmap;
}

/** In tiles of a world that is `count` of them wide. */
function toMercator({ latitude, longitude }: LatLon, count: number): Point {
  const limited =
    clamp(latitude, -MERCATOR_LIMIT_DEGREES, MERCATOR_LIMIT_DEGREES) * RADIANS_PER_DEGREE;
  return {
    x: count * (longitude / 360 + 0.5),
    y: count * (0.5 - Math.asinh(Math.tan(limited)) / (2 * Math.PI)),
  };
}

function fromMercator({ x, y }: Point, count: number): LatLon {
  return {
    latitude: Math.atan(Math.sinh(Math.PI * (1 - (2 * y) / count))) / RADIANS_PER_DEGREE,
    longitude: 360 * (x / count - 0.5),
  };
}

/** The visible tiles of the finest level that needs at most `MAX_VISIBLE_TILES`. */
function listVisibleTiles(
  viewport: MapViewport,
  stereographic: StereographicProjection,
): { level: number; box: Box }[] {
  const centre = stereographic.unproject(viewport.camera);
  const locations = sampleBox(viewport.worldBox, 8).map((point) => {
    const { latitude, longitude } = stereographic.unproject(point);
    return { latitude, longitude: wrapLongitude(longitude, centre.longitude) };
  });
  const worldPx =
    2 *
    Math.PI *
    EQUATORIAL_RADIUS *
    Math.cos(centre.latitude * RADIANS_PER_DEGREE) *
    viewport.scale;
  for (
    let level = clamp(Math.round(Math.log2(worldPx / TILE_PX)), LEVELS.min, LEVELS.max);
    ;
    level--
  ) {
    const area = computeBoundingBox(locations.map((location) => toMercator(location, 2 ** level)));
    const [left, top] = [Math.floor(area.left), Math.floor(area.top)];
    const width = Math.min(2 ** level, Math.ceil(area.right) - left);
    const length = width * (Math.ceil(area.bottom) - top);
    if (length > MAX_VISIBLE_TILES && level > LEVELS.min) continue;
    return Array.from({ length }, (_, index) => {
      const [x, y] = [left + (index % width), top + Math.floor(index / width)];
      return { level, box: { left: x, top: y, right: x + 1, bottom: y + 1 } };
    });
  }
}

/** OpenStreetMap's tiles, reprojected. It fetches only while it is drawn. */
export class Basemap {
  readonly #tiles = new Map<string, Tile>();

  constructor(
    readonly stereographic: StereographicProjection,
    private readonly onTile: () => void,
  ) {}

  createItems(viewport: MapViewport, textures: TextureCache): RasterDrawItem[] {
    const inView = listVisibleTiles(viewport, this.stereographic).map(({ level, box }) =>
      this.#getTile(level, box),
    );
    for (const [path, tile] of this.#tiles) {
      if (inView.includes(tile) || (tile.bitmap && this.#tiles.size <= MAX_CACHED_TILES)) continue;
      tile.request.abort();
      this.#tiles.delete(path);
    }
    return inView.flatMap(({ mesh, bitmap }): RasterDrawItem[] => {
      if (!bitmap || !intersectBoxes(mesh.footprint, viewport.worldBox)) return [];
      const sampler = { minFilter: 'linear', magFilter: 'linear' } as const;
      const first = textures.get(bitmap, () => ({
        data: bitmap,
        width: bitmap.width,
        height: bitmap.height,
        sampler,
      }));
      const { box } = mesh;
      return [
        {
          mode: 'bitmap',
          opacity: OPACITY,
          colours: COLOUR_TABLES.grey,
          mesh,
          bounds: box,
          extent: box,
          first,
        },
      ];
    });
  }

  close(): void {
    for (const { request } of this.#tiles.values()) request.abort();
  }

  #getTile(level: number, box: Box): Tile {
    const count = 2 ** level;
    const path = `${level}/${(box.left + count) % count}/${box.top}`;
    const cached = this.#tiles.get(path);
    if (cached) return cached;
    const mesh = new WarpMesh(box, DIVISIONS, (point) =>
      this.stereographic.project(fromMercator(point, count)),
    );
    const tile = { request: new AbortController(), mesh };
    this.#tiles.set(path, tile);
    this.#fetch(path, tile).catch((error: unknown) =>
      reportError('Could not load the basemap', error),
    );
    return tile;
  }

  async #fetch(path: string, tile: Tile): Promise<void> {
    // OpenStreetMap's usage policy asks for a referrer; the origin alone tells nothing of the data.
    const options = {
      signal: tile.request.signal,
      credentials: 'omit',
      referrerPolicy: 'origin',
    } as const;
    const response = await fetch(`${BASEMAP_ORIGIN}/${path}.png`, options);
    if (!response.ok) throw new Error(`${BASEMAP_ORIGIN} answered ${response.status}.`);
    tile.bitmap = await createImageBitmap(await response.blob());
    this.onTile();
  }
}
