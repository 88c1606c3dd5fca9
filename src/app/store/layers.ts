import { z } from 'zod';
import { create } from 'zustand';

const INTERFEROGRAM_LAYERS = ['phase', 'pairCoherence'] as const;
const IMAGE_LAYERS = [
  'amplitude',
  'secondary',
  'before',
  'after',
  'hillshade',
  ...INTERFEROGRAM_LAYERS,
] as const;
const STACK_LAYERS = [
  'displacement',
  'displacementAzimuth',
  'displacementRange',
  'displacementUp',
  'velocity',
  'velocityAzimuth',
  'velocityRange',
  'velocityUp',
  'velocitySigma',
  'closure',
  'pairCount',
] as const;
const FIELD_LAYERS = [
  'azimuth',
  'range',
  'up',
  'magnitude',
  'snr',
  'peak',
  'sigma',
  'coherence',
  'status',
  'disagreement',
  'stripesAzimuth',
  'stripesRange',
  'windowSize',
  'shear',
  'divergence',
  'rotation',
  'smoothAzimuth',
  'smoothRange',
  'grossAzimuth',
  'grossRange',
  'geometricAzimuth',
  'geometricRange',
  'prior',
  'priorDifference',
  ...STACK_LAYERS,
] as const;
export const LAYER_IDS = [...IMAGE_LAYERS, ...FIELD_LAYERS, 'arrows'] as const;
export type ImageLayerId = (typeof IMAGE_LAYERS)[number];
export type FieldLayerId = (typeof FIELD_LAYERS)[number];
export type StackLayerId = (typeof STACK_LAYERS)[number];
export type LayerId = (typeof LAYER_IDS)[number];

export const COLOUR_TABLE_NAMES = ['vik', 'roma', 'batlow', 'lipari', 'grey', 'cyclic'] as const;
export type ColourTableName = (typeof COLOUR_TABLE_NAMES)[number];

/** What the user has changed of a layer's look. The rest is the layer's default. */
const styleSchema = z
  .object({
    opacity: z.number().min(0).max(1),
    table: z.enum(COLOUR_TABLE_NAMES),
    isLog: z.boolean(),
    isCentred: z.boolean(),
    /** The percentage of values that an automatic bound leaves out at its end. */
    clipPercent: z.number().min(0).max(49),
    /** Pinned bounds. They hold only while the layer is shown in `boundsUnit`. */
    min: z.number(),
    max: z.number(),
    boundsUnit: z.string().max(40),
  })
  .partial();
export type LayerStyle = z.infer<typeof styleSchema>;

export const layersSchema = z.object({
  /** Images lie under fields, then come the interferogram and arrows. Within a kind, the last is on top. */
  visible: z.array(z.enum(LAYER_IDS)).max(LAYER_IDS.length),
  styles: z.partialRecord(z.enum(LAYER_IDS), styleSchema),
});
export type Layers = z.infer<typeof layersSchema>;

export const DEFAULT_LAYERS: Layers = { visible: ['amplitude', 'magnitude', 'arrows'], styles: {} };

export const useLayers = create<Layers>(() => DEFAULT_LAYERS);

export function isImageLayer(id: LayerId): id is ImageLayerId {
  return IMAGE_LAYERS.some((image) => image === id);
}

export function isInterferogramLayer(id: LayerId): id is (typeof INTERFEROGRAM_LAYERS)[number] {
  return INTERFEROGRAM_LAYERS.some((layer) => layer === id);
}

export function isFieldLayer(id: LayerId): id is FieldLayerId {
  return FIELD_LAYERS.some((field) => field === id);
}

export function isStackLayer(id: LayerId): id is StackLayerId {
  return STACK_LAYERS.some((layer) => layer === id);
}

export function toggleLayer(id: LayerId): void {
  useLayers.setState(({ visible }) => ({
    visible: visible.includes(id) ? visible.filter((other) => other !== id) : [...visible, id],
  }));
}

/** Shows a layer in place of those of its kind, which it would hide or be hidden by. */
export function showLayer(id: LayerId): void {
  const isSameKind = (other: LayerId) =>
    isInterferogramLayer(id)
      ? !isImageLayer(other) || isInterferogramLayer(other)
      : isInterferogramLayer(other) ||
        (isImageLayer(other) === isImageLayer(id) && isFieldLayer(other) === isFieldLayer(id));
  useLayers.setState(({ visible }) => ({
    visible: [...visible.filter((other) => !isSameKind(other)), id],
  }));
}

export function styleLayer(id: LayerId, change: LayerStyle): void {
  useLayers.setState(({ styles }) => ({
    styles: { ...styles, [id]: { ...styles[id], ...change } },
  }));
}
