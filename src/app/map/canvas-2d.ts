/** Canvas 2D helpers for the PNG snapshot and the report. */
import type { Point } from './box';

export type Context2D = CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D;

export const FOREGROUND = '#f2f4f6';
export const BACKGROUND = '#0c0e11';
export const PANEL = '#181b20';
export const FONT_FAMILY = 'Inter, system-ui, sans-serif';
const HALO = 'rgb(8 10 13 / 0.7)';

export function formatFont(sizePx: number, weight = 500): string {
  return `${weight} ${sizePx}px ${FONT_FAMILY}`;
}

export function addPolyline(path: Path2D, points: readonly Point[]): Path2D {
  points.forEach(({ x, y }, index) => (index === 0 ? path.moveTo(x, y) : path.lineTo(x, y)));
  return path;
}

/** A line with a dark edge, which shows on any background. */
export function strokeWithHalo(
  context: Context2D,
  path: Path2D,
  colour: string,
  width: number,
): void {
  for (const [style, extra] of [
    [HALO, 2],
    [colour, 0],
  ] as const) {
    context.strokeStyle = style;
    context.lineWidth = width + extra;
    context.stroke(path);
  }
}

export function fillTextWithHalo(
  context: Context2D,
  text: string,
  { x, y }: Point,
  colour = FOREGROUND,
  align: CanvasTextAlign = 'left',
): void {
  context.font = formatFont(11);
  context.textAlign = align;
  context.strokeStyle = HALO;
  context.lineWidth = 3;
  context.strokeText(text, x, y);
  context.fillStyle = colour;
  context.fillText(text, x, y);
}
