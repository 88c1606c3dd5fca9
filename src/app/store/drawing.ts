import { mapAxes, type AxisPair } from '../../core/axes';
import { createRect, type Rect } from '../../core/rect';
import { useView, type Drawing, type Tool } from './view';

const MIN_VERTICES: Record<Tool, number> = { point: 1, rectangle: 2, line: 2, polygon: 3 };

/**
 * Lets the user draw one shape. Resolves to its vertices in reference pixels (two opposite corners for
 * a rectangle, two ends for a line), or undefined if the user cancels.
 */
export function drawOnMap(tool: Tool, purpose: string): Promise<readonly AxisPair[] | undefined> {
  cancelDrawing();
  return new Promise((resolve) => {
    useView.setState({ drawing: { tool, purpose, vertices: [], resolve } });
  });
}

/** The whole pixels from one corner to the other, both included. */
export function createRectBetween(a: AxisPair, b: AxisPair): Rect {
  const first = mapAxes((axis) => Math.round(Math.min(a[axis], b[axis])));
  const size = mapAxes((axis) => Math.round(Math.max(a[axis], b[axis])) - first[axis] + 1);
  return createRect(first, size);
}

export function addVertex(position: AxisPair): void {
  editVertices((vertices) => [...vertices, position]);
  if (useView.getState().drawing?.tool !== 'polygon') finishDrawing();
}

export function removeLastVertex(): void {
  editVertices((vertices) => vertices.slice(0, -1));
}

export function canFinish({ tool, vertices }: Drawing): boolean {
  return vertices.length >= MIN_VERTICES[tool];
}

export function finishDrawing(): void {
  const { drawing } = useView.getState();
  if (drawing && canFinish(drawing)) endDrawing(drawing.vertices);
}

export function cancelDrawing(): void {
  endDrawing(undefined);
}

function endDrawing(vertices: readonly AxisPair[] | undefined): void {
  const { drawing } = useView.getState();
  useView.setState({ drawing: undefined });
  drawing?.resolve(vertices);
}

function editVertices(edit: (vertices: readonly AxisPair[]) => readonly AxisPair[]): void {
  useView.setState(({ drawing }) => ({
    drawing: drawing && { ...drawing, vertices: edit(drawing.vertices) },
  }));
}
