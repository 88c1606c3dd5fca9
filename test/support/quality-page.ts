import { expect, type Locator } from '@playwright/test';
import Papa from 'papaparse';
import { pair, type AxisPair } from '../../src/core/axes';
import type { AppPage } from './app-page';
import { MapPage, parseShown } from './map-page';

/** Two places near the middle of the map, as shares of its size. */
const LANDMARKS = [0.35, 0.65];

/** What a user does and reads in the tabs Quality and Runs. */
export class QualityPage {
  readonly map: MapPage;

  constructor(private readonly app: AppPage) {
    this.map = new MapPage(app);
  }

  async open(section: string): Promise<Locator> {
    await this.app.showTab('Quality');
    return this.app.expandSection(section);
  }

  async choose(name: string, label: string): Promise<void> {
    await this.app.page.getByRole('combobox', { name, exact: true }).selectOption({ label });
  }

  switch(name: string): Locator {
    return this.app.page.getByRole('switch', { name, exact: true });
  }

  /** The numbers in a table's row. Poll it: tables follow a control by a moment. */
  async row(table: string | RegExp, name: string): Promise<number[]> {
    const { page } = this.app;
    const header = page.getByRole('rowheader', { name, exact: true });
    const row = page.getByRole('table', { name: table }).getByRole('row').filter({ has: header });
    await row.waitFor();
    const texts = await row.getByRole('cell').allTextContents();
    return texts.map((text) => parseShown(text.replaceAll('−', '-')));
  }

  readRemovedCount(filter: string): Locator {
    return this.app.page.getByRole('status', { name: `Removed by ${filter}` });
  }

  /** Presses a drawing button and clicks these image pixels, found by the status line. */
  async draw(button: 'Draw a polygon' | 'Draw a line', pixels: readonly AxisPair[]): Promise<void> {
    const seen: AxisPair[] = [];
    for (const fraction of LANDMARKS) {
      await this.map.movePointerTo(fraction, fraction);
      seen.push(pair(await this.map.getReading('Line'), await this.map.getReading('Sample')));
    }
    const getFraction = (pixel: AxisPair, axis: keyof AxisPair) =>
      LANDMARKS[0] +
      ((LANDMARKS[1] - LANDMARKS[0]) * (pixel[axis] - seen[0][axis])) /
        (seen[1][axis] - seen[0][axis]);
    await this.app.button(button).click();
    const { width, height } = (await this.map.surface.boundingBox())!;
    for (const pixel of pixels) {
      const position = {
        x: getFraction(pixel, 'range') * width,
        y: getFraction(pixel, 'azimuth') * height,
      };
      await this.map.surface.click({ position });
    }
    if (button === 'Draw a polygon') await this.app.button('Finish').click();
    await expect(this.app.section('Drawing')).toBeHidden();
  }

  async loadGeoJson(path: string, coordinates: 'longitude' | 'pixels'): Promise<void> {
    await this.app.button('Load a file').click();
    await this.app.pick(this.app.page.getByRole('menuitem', { name: coordinates }), path);
  }

  async exportRows<Row>(entry: RegExp): Promise<Row[]> {
    const { bytes } = await this.app.export(entry);
    const options = { header: true, dynamicTyping: true, skipEmptyLines: true };
    return Papa.parse<Row>(new TextDecoder().decode(bytes), options).data;
  }
}
