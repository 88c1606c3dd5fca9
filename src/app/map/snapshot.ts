import { getCssColour, TABLE_LENGTH, computeColourBarTicks } from './colour-scale';
import { BASEMAP_CREDIT } from './raster/basemap';
import { selectLegendViews, getSwatches, type LayerView, type Swatch } from './layer-view';

import { getMapState, type MapState } from './map-state';
import { getSwipeNames } from './scene';
import { getRenderer } from './renderer';
import { computeScaleKeys } from './scale-bar';
import {
  BACKGROUND,
  formatFont,
  FOREGROUND,
  PANEL,
  fillTextWithHalo,
  type Context2D,
} from './canvas-2d';

const MARGIN_PX = 14;
const ENTRY = { width: 250, height: 62, gap: 24, bar: 10 };
const SCALE = { left: 16, bottom: 26, row: 19, gap: 6 };
const CAPTION = { line: 15, below: 12 };

function drawColourBar(context: Context2D, { scale }: LayerView): void {
  for (let entry = 0; entry < TABLE_LENGTH; entry++) {
    const left = Math.floor((entry * ENTRY.width) / TABLE_LENGTH);
    context.fillStyle = getCssColour(scale.table, entry / TABLE_LENGTH);
    context.fillRect(left, 18, 1, ENTRY.bar);
  }
  context.fillStyle = FOREGROUND;
  computeColourBarTicks(scale, ENTRY.width).forEach(({ fraction, text }, index, { length }) => {
    context.textAlign = index === 0 ? 'left' : index === length - 1 ? 'right' : 'center';
    context.fillRect(Math.round(fraction * (ENTRY.width - 1)), 18 + ENTRY.bar, 1, 3);
    context.fillText(text, fraction * ENTRY.width, 43);
  });
}

function drawSwatches(context: Context2D, swatches: readonly Swatch[]): void {
  let [x, y] = [0, 26];
  for (const { name, colour } of swatches) {
    const width = 12 + context.measureText(name).width;
    if (x + width > ENTRY.width) [x, y] = [0, y + 14];
    context.fillStyle = colour;
    context.fillRect(x, y - 8, 9, 9);
    context.fillStyle = FOREGROUND;
    context.fillText(name, x + 12, y);
    x += width + 8;
  }
}

function drawLegendEntry(context: Context2D, view: LayerView): void {
  context.fillStyle = FOREGROUND;
  context.font = formatFont(12, 600);
  context.fillText(view.unit ? `${view.label} (${view.unit})` : view.label, 0, 11, ENTRY.width);
  context.font = formatFont(11);
  const swatches = getSwatches(view);
  if (swatches) drawSwatches(context, swatches);
  else drawColourBar(context, view);
}

/** One line per image, since a product's name can be as wide as the map. */
function formatCaption({
  scene: { reference, secondary, shown, compared },
  showsBasemap,
}: MapState): string[] {
  const title = [!compared && shown?.source.name, showsBasemap && BASEMAP_CREDIT].filter(Boolean);
  return [
    title.join('  ·  '),
    reference?.info.name,
    secondary && `→ ${secondary.info.name}`,
  ].flatMap((line) => line || []);
}

function drawDivider(context: Context2D, { scene, viewport, swipe }: MapState): void {
  const [left, right] = getSwipeNames(scene);
  if (left === undefined) return;
  const x = swipe * viewport.size.width;
  context.fillStyle = FOREGROUND;
  context.fillRect(x - 1, 0, 2, viewport.size.height);
  fillTextWithHalo(context, left, { x: x - 8, y: 20 }, FOREGROUND, 'right');
  fillTextWithHalo(context, right, { x: x + 8, y: 20 });
}

/** At the position of `ScaleBar` on the page. */
function drawScaleKeys(context: Context2D, { viewport, views }: MapState): void {
  const keys = computeScaleKeys(viewport, views);
  context.save();
  context.font = formatFont(11);
  context.translate(SCALE.left, viewport.height - SCALE.bottom - keys.length * SCALE.row);
  const widths = keys.map(({ lengthPx, text }) => lengthPx + context.measureText(text).width);
  context.fillStyle = PANEL;
  context.fillRect(-8, 0, Math.max(...widths) + SCALE.gap + 16, keys.length * SCALE.row);
  Object.assign(context, { strokeStyle: FOREGROUND, fillStyle: FOREGROUND, lineWidth: 1.25 });
  context.translate(0, SCALE.row / 2);
  for (const { lengthPx, path, text } of keys) {
    context.stroke(new Path2D(path));
    context.fillText(text, lengthPx + SCALE.gap, 4);
    context.translate(0, SCALE.row);
  }
  context.restore();
}

/** The map as it is on screen, over a strip with its colour bars and the names of its images. */
export async function renderSnapshotPng(): Promise<Blob> {
  const [state, renderer] = [getMapState(), getRenderer()];
  const context = document.createElement('canvas').getContext('2d');
  if (!state || !renderer || !context)
    throw new Error('There is no map to save. Open an image first.');
  const { width, height } = state.viewport.size;
  const entries = selectLegendViews(state.views);
  const columnCount = Math.max(
    1,
    Math.floor((width - 2 * MARGIN_PX + ENTRY.gap) / (ENTRY.width + ENTRY.gap)),
  );
  const caption = formatCaption(state);
  const captionTop = height + MARGIN_PX + Math.ceil(entries.length / columnCount) * ENTRY.height;
  const fullHeight = captionTop + caption.length * CAPTION.line + CAPTION.below;
  context.canvas.width = Math.round(width * devicePixelRatio);
  context.canvas.height = Math.round(fullHeight * devicePixelRatio);
  context.scale(devicePixelRatio, devicePixelRatio);
  context.fillStyle = PANEL;
  context.fillRect(0, 0, width, fullHeight);
  context.fillStyle = BACKGROUND;
  context.fillRect(0, 0, width, height);
  context.drawImage(renderer.drawNow(), 0, 0, width, height);
  drawScaleKeys(context, state);
  drawDivider(context, state);

  context.textAlign = 'left';
  entries.forEach((view, index) => {
    context.save();
    context.translate(
      MARGIN_PX + (index % columnCount) * (ENTRY.width + ENTRY.gap),
      height + MARGIN_PX + Math.floor(index / columnCount) * ENTRY.height,
    );
    drawLegendEntry(context, view);
    context.restore();
  });
  context.font = formatFont(11, 400);
  context.fillStyle = FOREGROUND;
  caption.forEach((line, index) => {
    context.fillText(
      line,
      MARGIN_PX,
      captionTop + (index + 1) * CAPTION.line,
      width - 2 * MARGIN_PX,
    );
  });
  return new Promise((resolve, reject) => {
    context.canvas.toBlob((png) =>
      png
        ? resolve(png)
        : reject(
            new Error(
              `Could not encode a PNG of ${context.canvas.width} x ${context.canvas.height} pixels.`,
            ),
          ),
    );
  });
}
