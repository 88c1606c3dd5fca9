import { expect, type Locator, type Page } from '@playwright/test';
import type { AppPage } from './app-page';

/** RGBA bytes, row by row. */
export interface Pixels {
  readonly width: number;
  readonly height: number;
  readonly data: Buffer;
}

/** The page object of the map. Positions are fractions of its width and height. */
export class MapPage {
  readonly surface: Locator;
  readonly #page: Page;

  constructor(private readonly app: AppPage) {
    this.#page = app.page;
    this.surface = app.page.getByRole('application', { name: 'Map' });
  }

  /** Waits until the tiles in view are drawn. */
  async settle(): Promise<void> {
    await this.#page.evaluate(async () => {
      for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    });
    await expect(this.surface).toHaveAttribute('aria-busy', 'false');
  }

  async movePointerTo(xFraction: number, yFraction: number): Promise<void> {
    const { x, y, width, height } = (await this.surface.boundingBox())!;
    await this.#page.mouse.move(x + xFraction * width, y + yFraction * height, { steps: 2 });
    await this.settle();
  }

  async drag(from: [number, number], to: [number, number]): Promise<void> {
    await this.movePointerTo(...from);
    await this.#page.mouse.down();
    await this.movePointerTo(...to);
    await this.#page.mouse.up();
    await this.settle();
  }

  async setView(name: 'Radar' | 'Ground' | 'Geographic'): Promise<void> {
    const views = this.#page.getByRole('radiogroup', { name: 'View' });
    await expect(views.getByRole('radio', { name })).toBeEnabled();
    await views.getByText(name).click();
    await this.settle();
  }

  /** Leaves only these layers on. */
  async showOnly(...labels: string[]): Promise<void> {
    await this.app.showTab('Layers');
    const sections = this.app.section('Result layers').or(this.app.section('Image layers'));
    const shown = sections.getByRole('checkbox', { checked: true });
    while ((await shown.count()) > 0) await shown.first().click();
    for (const name of labels) await sections.getByRole('checkbox', { name, exact: true }).check();
    await this.settle();
  }

  /** The number after a name in the status line. */
  async getReading(name: string): Promise<number> {
    const text = await this.app.section('Under the pointer').textContent();
    return parseShown(text?.split(`${name} `)[1]);
  }

  async readCoordinates(): Promise<{ latitude: number; longitude: number }> {
    const text = await this.app.section('Under the pointer').textContent();
    const [, latitude, north, longitude, east] =
      /([\d.]+)°([NS]) ([\d.]+)°([EW])/.exec(text ?? '') ?? [];
    return {
      latitude: Number(latitude) * (north === 'N' ? 1 : -1),
      longitude: Number(longitude) * (east === 'E' ? 1 : -1),
    };
  }

  /** A layer's value under the pointer, from its row in the tab Layers. */
  readLayerText(label: string): Locator {
    return this.#page.getByRole('status', { name: `${label} under the pointer`, exact: true });
  }

  async value(label: string): Promise<number> {
    return parseShown(await this.readLayerText(label).textContent());
  }

  /** Opens a layer's settings, which also shows it. */
  async openLayerSettings(label: string): Promise<Locator> {
    await this.app.showTab('Layers');
    await this.app.button(label).click();
    return this.#page.getByRole('group', { name: `${label} settings` });
  }

  /** Opens the files of a run, as one made elsewhere. */
  async openResults(paths: readonly string[]): Promise<void> {
    const before = await this.app.countMarks('first-results-painted');
    await this.app.showTab('Runs');
    await this.app.pick(this.app.button('Open results'), paths);
    await expect.poll(() => this.app.countMarks('first-results-painted')).toBeGreaterThan(before);
  }

  /** A square of the map as it is on screen. */
  async readPixelsAround(xFraction: number, yFraction: number, side: number): Promise<Pixels> {
    await this.settle();
    const box = (await this.surface.boundingBox())!;
    const x = Math.round(box.x + xFraction * box.width - side / 2);
    const y = Math.round(box.y + yFraction * box.height - side / 2);
    return this.decode(await this.#page.screenshot({ clip: { x, y, width: side, height: side } }));
  }

  async readColour(xFraction: number, yFraction: number): Promise<number[]> {
    return [...(await this.readPixelsAround(xFraction, yFraction, 1)).data.subarray(0, 3)];
  }

  async decode(png: Buffer): Promise<Pixels> {
    const { width, height, base64 } = await this.#page.evaluate(async (encoded) => {
      const bytes = Uint8Array.fromBase64(encoded);
      const bitmap = await createImageBitmap(new Blob([bytes]));
      const { width, height } = bitmap;
      const context = new OffscreenCanvas(width, height).getContext('2d')!;
      context.drawImage(bitmap, 0, 0);
      const { data } = context.getImageData(0, 0, width, height);
      return {
        width,
        height,
        base64: new Uint8Array(data).toBase64(),
      };
    }, png.toString('base64'));
    return { width, height, data: Buffer.from(base64, 'base64') };
  }
}

/** A number as the page writes it, with a true minus sign and perhaps a unit. */
export function parseShown(text: string | null | undefined): number {
  return Number.parseFloat((text ?? '').replace('−', '-'));
}
