import type { Device } from '@luma.gl/core';
import {
  getMarkedPixels,
  isFieldLayer,
  isImageLayer,
  isInterferogramLayer,
  ROLE_STYLES,
} from '../app-state';
import { COLOUR_TABLES } from '../colour-scale';
import { FieldItemBuilder } from './field-items';
import { listPlacements } from '../field-geometry';
import { createRadarProjection } from '../projection';
import { Basemap } from './basemap';
import { createImageItems, createInterferogramItems } from './image-items';
import { POLYGON_ROLES } from '../../../model/postprocess-options';
import { createMaskItemBuilder } from './mask-items';
import type { LayerView } from '../layer-view';
import type { MapState } from '../map-state';
import { incrementTileCount } from '../scene';
import type { RasterDrawItem } from './raster-layer';
import { TextureCache } from './texture-cache';

const WARM_UP_PROJECTION = createRadarProjection({ width: 2, height: 2 });
const MASK_COLOUR = '#9775fa';

/** Builds the raster draw items of a frame, and owns their textures. */
export class DrawListBuilder {
  readonly textures: TextureCache;
  readonly #fields: FieldItemBuilder;
  #basemap?: Basemap;
  readonly #maskBuilders = ([...POLYGON_ROLES, 'mask'] as const).map((kind) => ({
    kind,
    createItems: createMaskItemBuilder(kind === 'mask' ? MASK_COLOUR : ROLE_STYLES[kind].colour),
  }));

  constructor(device: Device) {
    this.textures = new TextureCache(device);
    this.#fields = new FieldItemBuilder(this.textures);
  }

  /** Whether the last frame deferred a texture upload. */
  get hasPendingUploads(): boolean {
    return this.#fields.hasPendingUploads;
  }

  createItems(state: MapState): RasterDrawItem[] {
    const { scene, views, swipe } = state;
    this.textures.endFrame();
    this.#fields.startFrame(listPlacements(scene, swipe));
    const markedPixels = getMarkedPixels();
    const items = [
      ...this.#createBasemapItems(state),
      ...views.flatMap((view) => this.#createLayerItems(view, state)),
      ...this.#maskBuilders.flatMap(({ kind, createItems }) =>
        createItems(markedPixels[kind] ?? [], scene.info, state.viewport, this.textures),
      ),
    ];
    scene.reference?.flushRequests();
    scene.secondary?.flushRequests();
    return items;
  }

  /** One transparent item, which makes the driver compile the program before an image is open. */
  createWarmUpItems(): RasterDrawItem[] {
    this.#fields.startFrame([]);
    const { mesh } = WARM_UP_PROJECTION;
    const colours = COLOUR_TABLES.grey;
    const first = this.textures.getColourTable(colours);
    return [
      {
        mode: 'bitmap',
        opacity: 0,
        colours,
        mesh,
        bounds: mesh.box,
        extent: mesh.box,
        first,
      },
    ];
  }

  destroy(): void {
    this.#basemap?.close();
    this.#fields.startFrame([]);
    this.textures.destroy();
  }

  #createLayerItems(
    view: LayerView,
    { scene, viewport, styles, swipe }: MapState,
  ): RasterDrawItem[] {
    const { id } = view;
    if (isInterferogramLayer(id))
      return createInterferogramItems(view, scene, swipe, viewport, this.textures);
    if (isImageLayer(id))
      return createImageItems(view, scene, styles.secondary, viewport, this.textures);
    if (!isFieldLayer(id)) return [];
    return listPlacements(scene, swipe, id).flatMap((placement) => {
      const formula = placement.set.getFormula(id);
      return formula ? this.#fields.createItems(view, formula, placement, viewport) : [];
    });
  }

  #createBasemapItems({ viewport, showsBasemap }: MapState): RasterDrawItem[] {
    const stereographic = showsBasemap ? viewport.projection.stereographic : undefined;
    if (this.#basemap?.stereographic !== stereographic) {
      this.#basemap?.close();
      this.#basemap = stereographic && new Basemap(stereographic, incrementTileCount);
    }
    return this.#basemap?.createItems(viewport, this.textures) ?? [];
  }
}
