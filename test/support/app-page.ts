import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Locator, type Page } from '@playwright/test';
import { Uint8ArrayReader, Uint8ArrayWriter, ZipReader } from '@zip.js/zip.js';
import { readFile } from 'node:fs/promises';
import { AXES, type AxisPair } from '../../src/core/axes';

type SlotName = 'Reference' | 'Secondary';

/** What a user does in the page, by the roles and names of its controls. */
export class AppPage {
  constructor(readonly page: Page) {}

  button(name: string): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  field(name: string): Locator {
    return this.page.getByRole('textbox', { name, exact: true });
  }

  section(name: string): Locator {
    return this.page.getByRole('region', { name, exact: true });
  }

  slot(name: SlotName): Locator {
    return this.page.getByRole('group', { name, exact: true });
  }

  async showTab(name: 'Setup' | 'Stack' | 'Layers' | 'Quality' | 'Runs'): Promise<void> {
    await this.page.getByRole('tab', { name, exact: true }).click();
  }

  /** Opens a section or fold if it is closed. */
  async expandSection(name: string): Promise<Locator> {
    const toggle = this.section(name).getByRole('button', { name, exact: true }).first();
    if ((await toggle.getAttribute('aria-expanded')) === 'false') await toggle.click();
    return this.section(name);
  }

  /** Clicks a control that asks for files, and gives them. */
  async pick(control: Locator, paths: string | readonly string[]): Promise<void> {
    const [chooser] = await Promise.all([this.page.waitForEvent('filechooser'), control.click()]);
    await chooser.setFiles(paths);
  }

  /** Gives files to one slot, or lets the page sort them. Does not wait for them to open. */
  async chooseFiles(paths: readonly string[], slot?: SlotName): Promise<void> {
    await this.showTab('Setup');
    await this.expandSection('Images');
    const control = slot
      ? this.slot(slot).getByRole('button', { name: /^Choose the|with its sidecar$/ })
      : this.button('Open files');
    await this.pick(control, paths);
  }

  /** Drops files or folders on the page, or on one part of it, as the desktop would. */
  async drop(paths: readonly string[], target = this.page.getByRole('main')): Promise<void> {
    await target.waitFor();
    const { x, y, width, height } = (await target.boundingBox())!;
    const data = { items: [], files: [...paths], dragOperationsMask: 1 };
    const session = await this.page.context().newCDPSession(this.page);
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
      await session.send('Input.dispatchDragEvent', {
        type,
        data,
        x: x + width / 2,
        y: y + height / 2,
      });
    }
    await session.detach();
  }

  /** Opens two images, each a raster with its sidecars, and waits for them. */
  async openPair(files: Record<'reference' | 'secondary', readonly string[]>): Promise<void> {
    for (const slot of ['Reference', 'Secondary'] as const) {
      await this.#opening(() =>
        this.chooseFiles(slot === 'Reference' ? files.reference : files.secondary, slot),
      );
    }
  }

  /** From the first screen. */
  async openSample(name: 'glacier' | 'fault' = 'glacier'): Promise<void> {
    const button = this.page.getByRole('button', { name: `Simulated ${name}` });
    await this.#opening(() => button.click());
  }

  async fill(name: string, value: number | string): Promise<void> {
    await this.field(name).fill(String(value));
    await this.field(name).press('Enter');
  }

  /** Sets pairs of fields by their labels, such as `{ Window: 32, Search: pair(4, 8) }`. */
  async setPairs(values: Record<string, number | AxisPair>): Promise<void> {
    await this.showTab('Setup');
    for (const [label, value] of Object.entries(values)) {
      for (const axis of AXES) {
        await this.fill(`${label}, ${axis}`, typeof value === 'number' ? value : value[axis]);
      }
    }
  }

  /** Presses Run and waits until it has finished. The first run of a pair opens the tab Layers. */
  async run(): Promise<void> {
    const before = await this.countMarks('run-done');
    await this.button('Run').click();
    const failure = this.section('Run').getByRole('alert');
    const hasEnded = async () =>
      (await this.countMarks('run-done')) > before || (await failure.count()) > 0;
    await expect.poll(hasEnded, { timeout: 240_000, intervals: [250] }).toBe(true);
    expect(await failure.allTextContents()).toEqual([]);
  }

  /** Clicks a control that saves a file, and reads that file. */
  async download(control: Locator): Promise<{ name: string; bytes: Buffer }> {
    const [download] = await Promise.all([this.page.waitForEvent('download'), control.click()]);
    return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
  }

  /** Saves an entry of the Export menu. */
  async export(entry: string | RegExp): Promise<{ name: string; bytes: Buffer }> {
    await this.button('Export').click();
    return this.download(this.page.getByRole('menuitem', { name: entry }));
  }

  /** The exported ISCE files, by name. */
  async exportIsce(): Promise<Map<string, Uint8Array>> {
    const { bytes } = await this.export('ISCE files as a zip');
    const files = new Map<string, Uint8Array>();
    for (const entry of await new ZipReader(
      new Uint8ArrayReader(new Uint8Array(bytes)),
    ).getEntries()) {
      if (!entry.directory) files.set(entry.filename, await entry.getData(new Uint8ArrayWriter()));
    }
    return files;
  }

  /** The two bands of the exported offsets file. */
  async exportOffsets(): Promise<Record<keyof AxisPair, Float32Array>> {
    const [, bytes] = [...(await this.exportIsce())].find(([name]) =>
      /^offset[\d_]*\.bip$/.test(name),
    )!;
    const values = new Float32Array(bytes.slice().buffer);
    const band = (first: number) => values.filter((_, index) => index % 2 === first);
    return { azimuth: band(0), range: band(1) };
  }

  /** Checks the page with transitions disabled, since axe would measure their intermediate colours. */
  async expectAccessible(): Promise<void> {
    await this.page.evaluate(() => {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync('*, ::before, ::after { transition: none !important }');
      document.adoptedStyleSheets = [sheet];
    });
    // The app has no frames, so the legacy mode checks the same without opening a second page.
    const { violations } = await new AxeBuilder({ page: this.page }).setLegacyMode().analyze();
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    expect(found).toEqual([]);
  }

  countMarks(name: string): Promise<number> {
    return this.page.evaluate((n) => performance.getEntriesByName(`driftscope:${n}`).length, name);
  }

  async #opening(act: () => Promise<void>): Promise<void> {
    const before = await this.countMarks('files-opened');
    await act();
    await expect.poll(() => this.countMarks('files-opened')).toBeGreaterThan(before);
  }
}
