import react from '@vitejs/plugin-react';
import { createHash } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { defineConfig, transformWithOxc, type Plugin, type UserConfig } from 'vite';
import { buildEpsgTable } from './src/geometry/epsg-table.ts';
import { CONTENT_POLICY } from './src/core/content-policy.ts';

const DIST = process.env.DRIFTSCOPE_DIST ?? 'dist';
const BENCH = `${process.env.DRIFTSCOPE_DIST ?? '.cache'}/bench`;

function emit(fileName: string, source: string): Plugin {
  return {
    name: `emit ${fileName}`,
    generateBundle() {
      this.emitFile({ type: 'asset', fileName, source });
    },
  };
}

/** Replaces `epsg-data.ts` with its value, which is an eighth of the size of `epsg-index`. */
export function inlineEpsgTable(): Plugin {
  return {
    name: 'inline EPSG table',
    load: {
      filter: { id: /\/src\/.*\/epsg-data\.ts$/ },
      handler() {
        const index = JSON.parse(readFileSync('node_modules/epsg-index/all.json', 'utf8'));
        const json = JSON.stringify(buildEpsgTable(index));
        return `export default JSON.parse(${JSON.stringify(json)});`;
      },
    },
  };
}

/**
 * What must precede the first ES module: the number of threads that read files, and V8's code cache.
 * The cache is not in Node's default directory, which other users can write to.
 */
function launcher(name: string): Plugin {
  const fileName = `${name}.cjs`;
  const source = `#!/usr/bin/env node
process.env.UV_THREADPOOL_SIZE ??= '16';
const { HOME, XDG_CACHE_HOME = HOME && HOME + '/.cache' } = process.env;
if (XDG_CACHE_HOME) require('node:module').enableCompileCache(XDG_CACHE_HOME + '/driftscope');
import('./${name}.mjs');
`;
  return {
    ...emit(fileName, source),
    // npm sets this mode only when it links the command, not after each build.
    writeBundle: ({ dir }) => chmodSync(join(dir!, fileName), 0o755),
  };
}

/** A flat folder that needs only the `webgpu` package. `src/node/X.worker.ts` is `X.worker.mjs`. */
function nodeBundle(
  outDir: string,
  entries: Record<string, string>,
  plugins: Plugin[],
): UserConfig {
  const workers = readdirSync('src/node')
    .filter((name) => name.endsWith('.worker.ts'))
    .map((name) => [basename(name, '.ts'), `src/node/${name}`]);
  return {
    plugins: [inlineEpsgTable(), ...plugins],
    publicDir: false,
    ssr: { noExternal: true, external: ['webgpu', '@playwright/test', 'playwright-core'] },
    build: {
      ssr: true,
      target: 'node26',
      outDir,
      emptyOutDir: true,
      license: { fileName: 'third-party-licenses.md' },
      reportCompressedSize: false,
      rolldownOptions: {
        input: { ...entries, ...Object.fromEntries(workers) },
        output: { entryFileNames: '[name].mjs', chunkFileNames: '[name]-[hash].mjs' },
      },
    },
  };
}

/** Gives the built page its content security policy and a service worker that knows its files. */
function selfContained(): Plugin {
  return {
    name: 'self-contained',
    apply: 'build',
    transformIndexHtml: {
      order: 'pre',
      handler: () => [
        {
          tag: 'meta',
          attrs: { 'http-equiv': 'Content-Security-Policy', content: CONTENT_POLICY },
        },
        { tag: 'script', attrs: { type: 'module', src: '/src/app/offline/register.ts' } },
      ],
    },
    generateBundle: {
      order: 'post',
      async handler(_, bundle) {
        const files = JSON.stringify([...Object.keys(bundle), ...readdirSync('public')]);
        const id = createHash('sha256').update(files).digest('hex').slice(0, 12);
        const path = 'src/app/offline/service-worker.ts';
        const { code } = await transformWithOxc(readFileSync(path, 'utf8'), path);
        const source = `const APP_FILES = ${files};\nconst BUILD_ID = '${id}';\n${code}`;
        this.emitFile({ type: 'asset', fileName: 'service-worker.js', source });
      },
    },
  };
}

export default defineConfig(({ mode }): UserConfig => {
  if (mode === 'program') {
    return nodeBundle(`${DIST}/node`, { driftscope: 'src/cli/main.ts', index: 'src/index.ts' }, [
      launcher('driftscope'),
      // The declarations import without extensions, which `nodenext` allows only in CommonJS.
      emit('types/package.json', '{ "type": "commonjs" }\n'),
    ]);
  }
  if (mode === 'browser') {
    return {
      plugins: [inlineEpsgTable()],
      publicDir: false,
      build: {
        lib: { entry: 'src/browser.ts', formats: ['es'], fileName: 'index' },
        target: 'es2025',
        outDir: `${DIST}/browser`,
        emptyOutDir: true,
        license: { fileName: 'third-party-licenses.md' },
        reportCompressedSize: false,
      },
    };
  }
  if (mode === 'bench' || mode === 'accuracy') {
    const source = mode === 'bench' ? 'test/bench/main.ts' : 'test/bench/accuracy.ts';
    return nodeBundle(`${BENCH}/${mode}`, { main: source }, [launcher('main')]);
  }
  return {
    base: './',
    plugins: [
      react(),
      inlineEpsgTable(),
      selfContained(),
      // The static site carries the credits too.
      emit('NOTICE.md', readFileSync('NOTICE', 'utf8')),
    ],
    worker: { format: 'es', plugins: () => [inlineEpsgTable()] },
    server: { host: '127.0.0.1' },
    preview: { host: '127.0.0.1' },
    build: {
      target: 'es2025',
      outDir: `${DIST}/app`,
      emptyOutDir: true,
      license: { fileName: 'third-party-licenses.md' },
      reportCompressedSize: false,
      // The map and the controls are about 1 MB each. The geoid grid is 2.8 MB, and loads on demand.
      chunkSizeWarningLimit: 3000,
    },
  };
});
