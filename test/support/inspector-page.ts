import { expect, type Locator } from '@playwright/test';
import { pair, type AxisPair } from '../../src/core/axes';
import type { AppPage } from './app-page';
import { parseShown } from './map-page';

/** What a user does and sees in the inspector. */
export class InspectorPage {
  readonly selected: Locator;
  readonly pins: Locator;

  constructor(private readonly app: AppPage) {
    this.selected = app.page.getByRole('group', { name: 'Selected window' });
    this.pins = app.page.getByRole('group', { name: 'Pins', exact: true }).getByRole('button');
  }

  /** Waits until the preview answers the latest edit. */
  async settle(): Promise<void> {
    await expect(this.selected).toHaveAttribute('aria-busy', 'false');
  }

  async addPin({ azimuth, range }: AxisPair): Promise<void> {
    await this.app.button('Pin a window by position').click();
    await this.app.fill('Line', azimuth);
    await this.app.fill('Sample', range);
    await this.app.button('Pin here').click();
    await this.settle();
  }

  async centre(): Promise<AxisPair> {
    const text = await this.selected.getByTitle('Line and sample of its centre').textContent();
    const [azimuth, range] = (text ?? '').split(',').map(Number);
    return pair(azimuth, range);
  }

  /** A row of the selected window's numbers. */
  async read(row: 'Offset' | 'Sigma' | 'Simulated truth'): Promise<AxisPair> {
    await this.settle();
    const cells = this.selected.getByRole('row', { name: new RegExp(`^${row}`) }).getByRole('cell');
    const [azimuth, range] = (await cells.allTextContents()).map(parseShown);
    return pair(azimuth, range);
  }
}
