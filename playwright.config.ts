import { defineConfig } from '@playwright/test';

const project = (name: string) => ({ name, testDir: `test/${name}` });

export default defineConfig({
  projects: ['e2e', 'workflows', 'samples'].map(project),
  testMatch: '*.spec.ts',
  globalSetup: './test/support/install-browser.ts',
  outputDir: `${process.env.DRIFTSCOPE_DIST ?? '.'}/test-results`,
  reporter: 'list',
  forbidOnly: true,
  // Most of a test is single-threaded: loading the page and compiling its kernels.
  workers: 2,
  fullyParallel: true,
  timeout: 280_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1280, height: 720 },
    actionTimeout: 60_000,
    screenshot: 'only-on-failure',
    contextOptions: { reducedMotion: 'reduce' },
    // Each test has a fresh profile, and would copy the whole app for offline use.
    serviceWorkers: 'block',
  },
});
