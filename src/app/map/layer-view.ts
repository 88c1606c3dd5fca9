import { computeQuantiles, filterFinite } from '../../core/statistics';
import { SAMPLE_TYPES } from '../../model/sample-type';
import {
  isFieldLayer,
  isImageLayer,
  isInterferogramLayer,
  isStackLayer,
  type LayerId,
  type Layers,
  type LayerStyle,
} from './app-state';
import { FLAG_COLOURS, type ColourScale, type Domain } from './colour-scale';
import type { Pyramid } from './pyramid';
import { LAYER_TABLE } from './layer-table';
import { listInterferogramPlanes, type Scene } from './scene';
import { QualityFlag, QUALITY_FLAG_NAMES } from '../../model/quality-flags';
import { STRAIN_NAMES } from '../../postprocess/strain';

const DEFAULT_STYLE = { opacity: 0.85, clipPercent: 2 };
/** The base level is multilooked; single-look speckle needs at least this span. */
const SPECKLE_SPAN_DB = 20;
const HEADROOM_DB = 3;
const REAL_HEADROOM = 0.2;
const INTERFEROGRAM_SAMPLE_SIZE = 8000;

/** A layer's resolved label, unit, style and colour scale for one scene. */
export interface LayerView {
  readonly id: LayerId;
  readonly label: string;
  readonly unit: string;
  /** The user's choices over the defaults. `min` and `max` are present only where they are pinned. */
  readonly style: LayerStyle & typeof DEFAULT_STYLE;
  readonly sample: Float64Array;
  readonly scale: ColourScale;
}

export const isStrainLayer = (id: LayerId) => STRAIN_NAMES.some((name) => name === id);

export function isAvailable(id: LayerId, scene: Scene): boolean {
  if (isStackLayer(id)) return scene.stack?.source.stackLayers?.[id] !== undefined;
  return LAYER_TABLE[id].isAvailable?.(scene) ?? (scene.shown ?? scene.patch) !== undefined;
}

export function formatLayerLabel(id: LayerId, scene: Scene): string {
  const source = scene.shown?.source;
  const isOfOffsets = /^(azimuth|range|up|magnitude|arrows|smooth|shear|divergence|rotation)/.test(
    id,
  );
  const quantity = getQuantityName(id, scene);
  return source?.isDifference && isOfOffsets ? `${quantity}, ${source.name}` : quantity;
}

export function getLayerHelp(id: LayerId, { units }: Scene): string {
  // A ground unit can rotate the offsets to north and east.
  const direction =
    (id === 'azimuth' || id === 'range') && /^(North|East)/.exec(units.labels[id])?.[0];
  return direction ? `Positive is ${direction.toLowerCase()}.` : LAYER_TABLE[id].help;
}

function getQuantityName(id: LayerId, { units, secondary, stack }: Scene): string {
  if (isStackLayer(id)) return (stack?.source.stackLayers?.[id] ?? LAYER_TABLE[id]).label;
  // An image that is open alone is drawn by this layer, whichever slot it is in.
  if (id === 'amplitude' && !secondary) return 'Amplitude';
  if (id === 'azimuth' || id === 'range' || id === 'magnitude') return units.labels[id];
  if (id === 'up' && units.labels.up) return units.labels.up;
  if (id === 'smoothAzimuth') return `${units.labels.azimuth}, smooth`;
  if (id === 'smoothRange') return `${units.labels.range}, smooth`;
  const { label } = LAYER_TABLE[id];
  return isStrainLayer(id) && units.strain.symbol ? `${label} rate` : label;
}

export function getPyramid(id: LayerId, scene: Scene): Pyramid | undefined {
  if (id === 'hillshade' || isInterferogramLayer(id)) return undefined;
  return id === 'secondary' ? scene.secondary : scene.reference;
}

export function getLayerUnit(id: LayerId, scene: Scene): string {
  const { unit } = LAYER_TABLE[id];
  if (unit !== undefined) return unit;
  if (isImageLayer(id)) {
    const info = getPyramid(id, scene)?.info;
    return info && SAMPLE_TYPES[info.sampleType].isComplex ? 'dB' : '';
  }
  if (isStackLayer(id)) return scene.stack?.source.stackLayers?.[id]?.unit ?? '';
  return (isStrainLayer(id) ? scene.units.strain : scene.units).symbol;
}

/** Widens an empty domain, without moving `fixedBound`. */
export function ensureNonEmptyDomain(
  { min, max, isLog }: Domain,
  fixedBound?: 'min' | 'max',
): Domain {
  if (min < max) return { min, max, isLog };
  const value = fixedBound === 'max' ? max : min;
  const margin = isLog ? value / 2 : Math.abs(value) / 10 || 1;
  return {
    min: fixedBound === 'min' ? value : value - margin,
    max: fixedBound === 'max' ? value : value + margin,
    isLog,
  };
}

function computeAutoDomain(
  id: LayerId,
  unit: string,
  sample: Float64Array,
  style: LayerView['style'],
): Domain {
  const { clipPercent, isLog, isCentred } = style;
  const values = isLog ? sample.filter((value) => value > 0) : sample;
  if (values.length === 0) return { min: isLog ? 0.1 : isCentred ? -1 : 0, max: 1, isLog };
  const [min, max] = computeQuantiles(values, [clipPercent / 100, 1 - clipPercent / 100]);
  if (id === 'arrows' || (id === 'displacement' && !isLog))
    return ensureNonEmptyDomain({ min: 0, max }, 'min');
  if (isCentred)
    return ensureNonEmptyDomain({ min: -Math.max(-min, max), max: Math.max(-min, max) });
  if (!isImageLayer(id) || isLog) return ensureNonEmptyDomain({ min, max, isLog });
  if (unit !== 'dB') {
    const margin = REAL_HEADROOM * (max - min);
    return ensureNonEmptyDomain({
      min: min < 0 ? min - margin : Math.max(0, min - margin),
      max: max + margin,
    });
  }
  const missing = Math.max(0, SPECKLE_SPAN_DB - (max - min));
  return { min: min - 0.7 * missing, max: max + 0.3 * missing + HEADROOM_DB };
}

const views = new WeakMap<Scene, Map<LayerId, { overrides?: LayerStyle; view: LayerView }>>();

export function getLayerView(
  id: LayerId,
  scene: Scene,
  overrides: LayerStyle | undefined,
): LayerView {
  const cached =
    views.get(scene) ?? new Map<LayerId, { overrides?: LayerStyle; view: LayerView }>();
  views.set(scene, cached);
  const last = cached.get(id);
  const view =
    last && last.overrides === overrides ? last.view : createLayerView(id, scene, overrides);
  cached.set(id, { overrides, view });
  return view;
}

function getSample(id: LayerId, scene: Scene): Float64Array | undefined {
  if (id === 'hillshade')
    return Float64Array.from(
      scene.hillshade?.values.filter((value, index) => index % 37 === 0 && value >= 0) ?? [],
    );
  if (isInterferogramLayer(id))
    return listInterferogramPlanes(id, scene)
      .map(({ values }) => filterFinite(values, INTERFEROGRAM_SAMPLE_SIZE))
      .reduce(concatSamples, new Float64Array());
  if (isImageLayer(id)) return getPyramid(id, scene)?.sample;
  if (isStackLayer(id)) return scene.stack?.getSample(id);
  const { shown, compared, patch } = scene;
  return shown && compared
    ? concatSamples(shown.getSample(id), compared.getSample(id))
    : (shown ?? patch)?.getSample(id);
}

/** The two sides of a swipe share one scale. */
function concatSamples(first: Float64Array, second: Float64Array): Float64Array {
  const both = new Float64Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

function createLayerView(id: LayerId, scene: Scene, overrides: LayerStyle | undefined): LayerView {
  const unit = getLayerUnit(id, scene);
  // Slant and ground metres share a symbol, but not their values.
  const boundsUnit = unit === 'm' && scene.units.isSlant ? 'slant m' : unit;
  const merged = { ...DEFAULT_STYLE, ...LAYER_TABLE[id].defaults, ...overrides };
  const getPinnedBound = (bound?: number) =>
    merged.boundsUnit === boundsUnit && bound !== undefined && (!merged.isLog || bound > 0)
      ? bound
      : undefined;
  const style = {
    ...merged,
    boundsUnit,
    min: getPinnedBound(merged.min),
    max: getPinnedBound(merged.max),
  };
  const sample = getSample(id, scene) ?? new Float64Array();
  const automatic = computeAutoDomain(id, unit, sample, style);
  const domain = ensureNonEmptyDomain(
    { ...automatic, min: style.min ?? automatic.min, max: style.max ?? automatic.max },
    style.min === undefined ? 'max' : 'min',
  );
  const scale = { ...domain, table: style.table ?? 'batlow' };
  return { id, label: formatLayerLabel(id, scene), unit, style, sample, scale };
}

/** Bottom first. */
export function getVisibleLayerViews(scene: Scene, { visible, styles }: Layers): LayerView[] {
  const getZIndex = (id: LayerId) =>
    isInterferogramLayer(id) ? 2 : isImageLayer(id) ? 0 : isFieldLayer(id) ? 1 : 3;
  return visible
    .filter((id) => isAvailable(id, scene))
    .sort((a, b) => getZIndex(a) - getZIndex(b))
    .map((id) => getLayerView(id, scene, styles[id]));
}

export interface Swatch {
  readonly name: string;
  readonly colour: string;
}

const COMPOSITE: Swatch[] = [
  { name: 'reference', colour: '#f00' },
  { name: 'secondary', colour: '#0ff' },
];

/** The legend of a categorical layer; undefined for a layer with a colour bar. */
export function getSwatches({ id, sample }: LayerView): Swatch[] | undefined {
  if (id === 'before' || id === 'after') return COMPOSITE;
  if (id !== 'status') return undefined;
  // A rare flag may be missing from the sample, so the five statuses of every method are always listed.
  const isListed = (_: string, flag: number) => flag <= QualityFlag.weak || sample.includes(flag);
  return QUALITY_FLAG_NAMES.filter(isListed).map((name) => ({ name, colour: FLAG_COLOURS[name] }));
}

const MAX_ENTRIES = 4;

/** The layers that get a legend entry, top first. Uncoloured arrows have a scale key instead. */
export function selectLegendViews(views: readonly LayerView[]): LayerView[] {
  const image = views.findLast(({ id }) => isImageLayer(id));
  const results = views.filter(
    ({ id, style }) => isFieldLayer(id) || (id === 'arrows' && style.table),
  );
  const filled = results.filter(({ sample }) => sample.length > 0).reverse();
  return [...filled.slice(0, MAX_ENTRIES - 1), ...(image ? [image] : [])];
}
