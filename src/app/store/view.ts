import { z } from 'zod';
import { create } from 'zustand';
import type { AxisPair } from '../../core/axes';
import type { Rect } from '../../core/rect';

export const ZOOM_LIMITS = { min: -18, max: 9 } as const;

/** The centre of the map in world coordinates, and log2 of screen pixels per world unit. */
const cameraSchema = z.object({
  x: z.number().min(-1e9).max(1e9),
  y: z.number().min(-1e9).max(1e9),
  zoom: z.number().min(ZOOM_LIMITS.min).max(ZOOM_LIMITS.max),
});
export type Camera = z.infer<typeof cameraSchema>;

/** The basemap is left out on purpose: a link must not make the page call another origin. */
export const viewSchema = z.object({
  /** `radar` has square pixels, `ground` stretches them to their size on the ground. */
  projection: z.enum(['radar', 'ground', 'geographic']),
  /** Without one, the image is fitted to the map. */
  camera: cameraSchema.optional(),
});
export type View = z.infer<typeof viewSchema>;
export type Projection = View['projection'];

export const DEFAULT_VIEW: View = { projection: 'radar', camera: undefined };

export type Tool = 'point' | 'rectangle' | 'line' | 'polygon';

export interface Drawing {
  readonly tool: Tool;
  /** What the shape is for, such as "Outline stable ground". */
  readonly purpose: string;
  readonly vertices: readonly AxisPair[];
  readonly resolve: (vertices: readonly AxisPair[] | undefined) => void;
}

/** Only the members of `View` are stored in links and projects: see `selectStoredView`. */
export interface ViewState extends View {
  /** The part of the reference that is on screen, debounced. */
  readonly visible?: Rect;
  /** The screen pixels that one of its pixels covers. */
  readonly pixelSize?: AxisPair;
  /** The latest argument of `revealOnMap`. */
  readonly revealed?: AxisPair;
  readonly showsBasemap: boolean;
  /** The position of the swipe divider, as a fraction of the map's width. */
  readonly swipe: number;
  readonly drawing?: Drawing;
}

export function createViewStore() {
  return create<ViewState>(() => ({ ...DEFAULT_VIEW, showsBasemap: false, swipe: 0.5 }));
}

export const useView = createViewStore();

export function selectStoredView({ projection, camera }: View): View {
  return { projection, camera };
}

export function fitImage(): void {
  useView.setState({ camera: undefined });
}

/** Pans to a position in reference pixels, unless it is already on screen. */
export function revealOnMap(position: AxisPair): void {
  useView.setState({ revealed: { ...position } });
}
