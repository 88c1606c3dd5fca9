import { defineConfig } from 'vitest/config';
import { inlineEpsgTable } from './vite.config.ts';

const project = (name: string) => ({
  plugins: [inlineEpsgTable()],
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    setupFiles: ['test/support/setup.ts'],
    // The software adapter needs minutes for the accuracy suite's widest searches and densest grid.
    testTimeout: name === 'accuracy' ? 1_200_000 : 300_000,
    hookTimeout: 300_000,
  },
});

export default defineConfig({
  test: {
    // Compiling kernels keeps one core busy, so two files at once pay even on two cores.
    maxWorkers: 2,
    globalSetup: ['test/support/install-browser.ts', 'test/support/install-lavapipe.ts'],
    projects: ['unit', 'gpu', 'cli', 'accuracy', 'samples', 'package'].map(project),
  },
});
