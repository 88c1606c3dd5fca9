import { test as base, expect } from '@playwright/test';
import { resolve } from 'node:path';
import { findChrome, WEBGPU_FLAGS } from '../../src/node/chrome';
import { serveApp } from '../../src/node/server';
import { AppPage } from './app-page';

export { expect };

/** Chrome's own toolbar and address bar, which load as web pages in every new context. */
const BROWSER_UI_FEATURES =
  'InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup';
/** A second `--disable-features` replaces Playwright's, so its features are named again. */
const PLAYWRIGHT_FEATURES =
  'AimEnabled,DestroyProfileOnBrowserClose,HttpsUpgrades,LensOverlay,MediaRouter,' +
  'NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch';

/** Painting the page directly on the CPU costs less than painting it through SwiftShader. */
const TEST_FLAGS = [
  ...WEBGPU_FLAGS,
  '--disable-gpu-rasterization',
  '--disable-gpu-compositing',
  `--disable-features=${BROWSER_UI_FEATURES},${PLAYWRIGHT_FEATURES}`,
];

interface WorkerFixtures {
  /** The built app, served on a free port. */
  appUrl: string;
  chromeFlags: readonly string[];
}

/** Playwright's `test`, with `app`: the loaded page. An uncaught error in it fails the test. */
export const test = base.extend<{ app: AppPage }, WorkerFixtures>({
  chromeFlags: [TEST_FLAGS, { scope: 'worker', option: true }],
  launchOptions: [
    ({ chromeFlags }, provide) => provide({ executablePath: findChrome(), args: [...chromeFlags] }),
    { scope: 'worker' },
  ],
  appUrl: [
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
    async ({}, provide) => {
      const { url, server } = await serveApp(
        resolve(process.env.DRIFTSCOPE_DIST ?? 'dist', 'app'),
        0,
      );
      await provide(url);
      server.close().closeAllConnections();
    },
    { scope: 'worker' },
  ],
  baseURL: ({ appUrl }, provide) => provide(appUrl),
  app: async ({ page }, provide) => {
    const errors: string[] = [];
    page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
    await page.goto('./');
    await provide(new AppPage(page));
    expect(errors).toEqual([]);
  },
});
