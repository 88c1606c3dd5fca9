/** Owns the `Deck` and its canvas, and redraws when a store changes. React takes no part in a frame. */
import { CompositeLayer, type LayersList } from '@deck.gl/core';
import { shallow } from 'zustand/shallow';
import { usePointer } from '../store/pointer';
import { useView } from '../store/view';
import {
  getShapes,
  isFirstPreviewPending,
  isOpening,
  mark,
  reportError,
  subscribeToMapInputs,
  useLayers,
} from './app-state';
import type { Point } from './box';
import { useMapViewport } from './camera';
import { getShapeId, INPUT_PROPS, PICKING_RADIUS_PX } from './controller';
import { IdleDeck } from './idle-deck';
import { getMapState, type MapState } from './map-state';
import { DrawListBuilder } from './raster/draw-list';
import { RasterLayer, type RasterDrawItem } from './raster/raster-layer';
import { useScene, useTileCount } from './scene';
import { createGeographicLayers } from './vectors/geographic-layers';
import { createShapeLayers } from './vectors/shape-layers';
import { createFillLayer, createLabelLayer, createStrokeLayer } from './vectors/primitives';
import { createArrowLayer, createWindowLayers } from './vectors/window-layers';

const RESTART_DELAY_MS = 500;
/** Vector layers start after the first raster frame and preview, or after this long without a change of inputs. */
const VECTOR_TIMEOUT_MS = 3000;

/** Defers `createLayers` to the next frame, so that several store changes cost one update. */
class DeferredLayer extends CompositeLayer<{ createLayers: () => LayersList }> {
  static override layerName = 'DeferredLayer';

  override renderLayers(): LayersList {
    return this.props.createLayers();
  }
}

/** Empty layers that link the programs of the vectors, one a frame. luma.gl then keeps them in its cache. */
const WARM_UP_LAYER_FACTORIES = [
  () => createArrowLayer('warm-up-arrows', []),
  () => createFillLayer('warm-up-fills', []),
  () => createStrokeLayer('warm-up-strokes', []),
  () => createStrokeLayer('warm-up-dashes', [], true),
  () => createLabelLayer('warm-up-labels', []),
];

class MapRenderer {
  readonly #deck: IdleDeck;
  readonly #subscriptions: (() => void)[];
  /** The images and runs whose first frame is already on the performance timeline. */
  readonly #marked = new WeakSet<object>();
  #drawList?: DrawListBuilder;
  /** Linking the vector programs blocks the main thread, so the first picture and preview go first. */
  #vectorStage: 'deferred' | 'warm-up' | 'ready' = 'deferred';
  readonly #warmUpLayerFactories = WARM_UP_LAYER_FACTORIES.values();
  #hasDrawnRaster = false;
  #vectorTimer?: ReturnType<typeof setTimeout>;

  constructor(private readonly canvas: HTMLCanvasElement) {
    const update = () => this.#update();
    this.#deck = new IdleDeck({
      ...INPUT_PROPS,
      canvas,
      // deck.gl 10 defaults to WebGPU, and multisampling leaves seams between tiles.
      deviceProps: {
        type: 'webgl',
        webgl: { antialias: false, powerPreference: 'high-performance' },
      },
      parameters: { depthCompare: 'always' },
      viewState: { target: [0, 0, 0], zoom: 0 },
      onDeviceInitialized: (device) => (this.#drawList = new DrawListBuilder(device)),
      onLoad: () => {
        // deck.gl makes the canvas focusable, but its parent handles the keys.
        canvas.removeAttribute('tabindex');
        this.#restartVectorTimer();
        update();
      },
      onAfterRender: () => this.#finishFrame(),
      onError: (error) => reportError('The map could not be drawn', error),
    });
    let shapes = getShapes();
    this.#subscriptions = [
      ...[useScene, useMapViewport, useLayers, useTileCount].map((store) =>
        store.subscribe(update),
      ),
      // The camera arrives through `useMapViewport`, and `visible` is derived from it.
      useView.subscribe(({ camera, visible }, previous) => {
        if (camera === previous.camera && visible === previous.visible) update();
      }),
      // The other inputs arrive through `useScene`.
      subscribeToMapInputs(() => {
        this.#restartVectorTimer();
        const previous = shapes;
        shapes = getShapes();
        if (this.#enableVectorsIfDue() || !shallow(shapes, previous)) update();
      }),
      usePointer.subscribe(() => useView.getState().drawing?.vertices.length && update()),
    ];
  }

  pickShapeId(screen: Point): string | undefined {
    return getShapeId(this.#deck.pickObject({ ...screen, radius: PICKING_RADIUS_PX }));
  }

  /** Draws synchronously, so that the caller can copy the canvas before the browser clears it. */
  drawNow(): HTMLCanvasElement {
    this.#deck.redraw('snapshot');
    return this.canvas;
  }

  destroy(): void {
    for (const unsubscribe of this.#subscriptions) unsubscribe();
    clearTimeout(this.#vectorTimer);
    this.#drawList?.destroy();
    this.#deck.finalize();
  }

  #update(): void {
    const drawList = this.#drawList;
    if (!drawList) return;
    const {
      target = [0, 0, 0],
      zoom = 0,
      minZoom,
      maxZoom,
    } = useMapViewport.getState().viewport ?? {};
    const getDrawItems = () => {
      const state = getMapState();
      const items = state ? drawList.createItems(state) : drawList.createWarmUpItems();
      if (state) this.#markFirstFrames(state, items);
      return items;
    };
    const createLayers = () => this.#createVectorLayers();
    this.#deck.setProps({
      viewState: { target, zoom, minZoom, maxZoom },
      layers: [
        new RasterLayer({ id: 'rasters', textures: drawList.textures, getDrawItems }),
        new DeferredLayer({ id: 'vectors', createLayers }),
      ],
    });
    this.#deck.wake();
  }

  #restartVectorTimer(): void {
    if (this.#vectorStage !== 'deferred') return;
    clearTimeout(this.#vectorTimer);
    if (isOpening()) return;
    this.#vectorTimer = setTimeout(() => {
      this.#enableVectors();
      this.#update();
    }, VECTOR_TIMEOUT_MS);
  }

  #enableVectors(): void {
    if (this.#vectorStage === 'deferred') this.#vectorStage = 'warm-up';
  }

  #enableVectorsIfDue(): boolean {
    const isDue =
      this.#vectorStage === 'deferred' && this.#hasDrawnRaster && !isFirstPreviewPending();
    if (isDue) this.#enableVectors();
    return isDue;
  }

  #createVectorLayers(): LayersList {
    if (this.#vectorStage === 'deferred') return [];
    const createWarmUpLayer = this.#warmUpLayerFactories.next().value;
    if (createWarmUpLayer) return [createWarmUpLayer().clone({ visible: false })];
    this.#vectorStage = 'ready';
    const state = getMapState();
    if (!state) return [];
    return [createGeographicLayers(state), createWindowLayers(state), createShapeLayers(state)];
  }

  #finishFrame(): void {
    this.#deck.wake();
    this.#enableVectorsIfDue();
    const { reference, secondary } = useScene.getState();
    const hasPendingUploads = this.#drawList?.hasPendingUploads ?? false;
    const isBusy =
      hasPendingUploads ||
      this.#vectorStage !== 'ready' ||
      !useMapViewport.getState().viewport ||
      [reference, secondary].some((pyramid) => pyramid?.isLoading);
    this.canvas.parentElement?.setAttribute('aria-busy', String(isBusy));
    if (hasPendingUploads || this.#vectorStage === 'warm-up') this.#update();
  }

  #markFirstFrames(
    { scene: { reference, shown } }: MapState,
    items: readonly RasterDrawItem[],
  ): void {
    if (
      reference?.hasBase &&
      !this.#marked.has(reference) &&
      items.some(({ mode }) => mode === 'image')
    ) {
      this.#marked.add(reference);
      mark('first-picture');
      this.#hasDrawnRaster = true;
    }
    if (!shown || this.#marked.has(shown.source.results)) return;
    if (items.some(({ flags }) => flags) && shown.getSample('status').length > 0) {
      this.#marked.add(shown.source.results);
      mark('first-results-painted');
      this.#hasDrawnRaster = true;
    }
  }
}

/** The canvas's parent while no map is mounted: deck.gl draws only on a canvas that has a size. */
const hiddenHost = document.createElement('div');
hiddenHost.style.cssText = 'position: fixed; top: 0; width: 8px; height: 8px; visibility: hidden';

let host: HTMLElement = hiddenHost;
let renderer: MapRenderer | undefined;

export function getRenderer(): MapRenderer | undefined {
  return renderer;
}

/** Called before the first image is opened, which then waits for no context and no shader. */
export function startRenderer(): void {
  if (renderer) return;
  const canvas = document.createElement('canvas');
  canvas.style.cssText = 'position: absolute; width: 100%; height: 100%';
  document.body.append(hiddenHost);
  host.replaceChildren(canvas);
  renderer = new MapRenderer(canvas);
  // The stores hold all that was drawn, so a new renderer restores the map.
  const restart = () => {
    renderer?.destroy();
    renderer = undefined;
    setTimeout(startRenderer, RESTART_DELAY_MS);
  };
  canvas.addEventListener('webglcontextlost', restart, { once: true });
}

export function attachCanvas(element: HTMLElement = hiddenHost): void {
  element.replaceChildren(...host.children);
  host = element;
  startRenderer();
}
