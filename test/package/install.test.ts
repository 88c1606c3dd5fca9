import { chromium } from '@playwright/test';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { findChrome, WEBGPU_FLAGS } from '../../src/node/chrome';
import { serveApp } from '../../src/node/server';
import { runCommand } from '../support/driftscope';
import { getSamplePath } from '../support/samples';
import { createTempDirectory } from '../support/temp-directory';

const EXCLUDED_NAMES = ['.git', '.cache', 'node_modules', 'dist', 'test-results'];
const INSTALL_TIMEOUT_MS = 900_000;

const directory = createTempDirectory();
const source = join(directory, 'source');
const [reference, secondary] = ['warped_envisat.slc', 'envisat.slc'].map((name) =>
  getSamplePath(`pairs/envisat-known-offsets/${name}`),
);

async function runSuccessfully(cwd: string, command: string, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await runCommand(command, args, {
    cwd,
    env: { ...process.env, DRIFTSCOPE_DIST: undefined },
  });
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

function listExamples(page: string, language: string): string[] {
  const text = readFileSync(`docs/${page}.md`, 'utf8');
  return Array.from(
    text.matchAll(RegExp(`\`\`\`${language}\n([^]*?)\`\`\``, 'g')),
    ([, code]) => code,
  );
}

// A copy of the working tree, so that what is tested is neither the last commit nor an old build.
beforeAll(async () => {
  for (const name of readdirSync('.').filter((each) => !EXCLUDED_NAMES.includes(each))) {
    cpSync(name, join(source, name), { recursive: true });
  }
  await runSuccessfully(source, 'git', 'init');
  await runSuccessfully(source, 'git', 'add', '.');
  await runSuccessfully(
    source,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=',
    'commit',
    '--no-gpg-sign',
    '-m',
    'Test',
  );
});

async function createTarball(): Promise<string> {
  symlinkSync(resolve('node_modules'), join(source, 'node_modules'));
  await runSuccessfully(source, 'npm', 'pack');
  return join(
    source,
    readdirSync(source).find((name) => name.endsWith('.tgz'))!,
  );
}

describe.each([
  ['tarball', createTarball],
  ['git URL', async () => `git+${pathToFileURL(source).href}`],
])('installed from a %s', (name, specifier) => {
  const project = join(directory, name);
  const executable = join(project, 'node_modules/.bin/driftscope');

  beforeAll(async () => {
    mkdirSync(project);
    writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
    await runSuccessfully(
      project,
      'npm',
      'install',
      '--no-audit',
      '--prefer-offline',
      await specifier(),
    );
  }, INSTALL_TIMEOUT_MS);

  test('driftscope serves the app', async () => {
    const child = spawn(executable, ['--no-open', '--port', '0'], { cwd: project });
    onTestFinished(() => void child.kill());
    const [line] = await once(child.stdout, 'data');
    const url = /http\S+/.exec(String(line))![0];
    const script = /src="(.+?\.js)"/.exec(await (await fetch(url)).text())![1];
    expect((await fetch(new URL(script, url))).status).toBe(200);
  });

  test('driftscope run correlates a real pair', async () => {
    await runSuccessfully(
      project,
      executable,
      'run',
      '-r',
      reference,
      '-s',
      secondary,
      ...'--sh 8 --sw 8 --kh 100 --kw 100'.split(' '),
    );
    const { counts, windows } = JSON.parse(readFileSync(join(project, 'offset.json'), 'utf8'));
    expect(windows).toBe(16);
    expect(counts.ok).toBeGreaterThan(13);
  });

  test('the geocoding example writes a north-up map', async () => {
    const inputs: Record<string, string | undefined> = {
      '-r': 'formats/nisar-rslc/SanAnd_129.h5',
      '-s': 'field/uavsar-two-bandwidths/SanAnd_138.h5',
      '--dem': 'field/uavsar-two-bandwidths/SanAnd_dem.tif',
    };
    const [, ...args] = listExamples('geocoding', 'sh')[0]
      .trim()
      .split(' ')
      .map((word, index, words) => {
        const path = inputs[words[index - 1]];
        return path ? getSamplePath(path) : word;
      });
    // This small pair is one pass at two bandwidths. The datum makes the package load its geoid.
    const flags = '--secondary-date 2019-10-11 --dem-datum geoid --sh 4 --sw 4 --kh 32 --kw 48';
    await runSuccessfully(project, executable, ...args, ...flags.split(' '), '--dataset', 'A HH');
    const info = await runSuccessfully(project, 'gdalinfo', '-stats', 'velocity.tif');
    expect(info).toMatch(/UTM zone 11N[^]*Description = east.*m\/yr[^]*Minimum=/);
  });

  test.runIf(name === 'tarball')('the browser’s example runs in Chromium', async () => {
    const site = join(project, 'site');
    cpSync(join(project, 'node_modules/driftscope/dist/browser'), site, { recursive: true });
    const { exports } = JSON.parse(
      readFileSync(join(project, 'node_modules/driftscope/package.json'), 'utf8'),
    );
    const entry = exports['./browser'].default.replace('/dist/browser', '');
    const example = listExamples('library', 'js').find((code) => code.includes('/browser'))!;
    writeFileSync(join(site, 'example.js'), example.replace('driftscope/browser', entry));
    const input = '<input type="file" multiple>';
    const script = '<script type="module" src="example.js"></script>';
    writeFileSync(join(site, 'index.html'), `${input}${input}<output></output>${script}`);
    const { url, server } = await serveApp(site, 0);
    onTestFinished(() => server.close().closeAllConnections());
    await using browser = await chromium.launch({
      executablePath: findChrome(),
      args: [...WEBGPU_FLAGS],
    });
    const page = await browser.newPage();
    const failure = new Promise<never>((_, reject) => page.on('pageerror', reject));
    await page.goto(url);
    await page
      .locator('input')
      .first()
      .setInputFiles([reference, `${reference}.vrt`]);
    await page
      .locator('input')
      .last()
      .setInputFiles([secondary, `${secondary}.hdr`]);
    const link = page.locator('a[download="offset.tif"]');
    expect(await Promise.race([link.textContent({ timeout: 240_000 }), failure])).toBe(
      '16 good windows',
    );
  });

  test('the library’s example runs, and passes the type checker', async () => {
    const [example] = listExamples('library', 'js');
    writeFileSync(join(project, 'offsets.mjs'), example);
    const lines = (
      await runSuccessfully(project, process.execPath, 'offsets.mjs', reference, secondary)
    )
      .trim()
      .split('\n');
    expect(lines.map((line) => JSON.parse(line))).toEqual(
      Array(5).fill(
        expect.objectContaining({ azimuth: expect.any(Number), snr: expect.any(Number) }),
      ),
    );

    const table = readFileSync(join(project, 'results/offset.csv'), 'utf8');
    expect(table).toMatch(/azimuth_offset_px.*,processing/);

    const misuse =
      '// @ts-expect-error\nvoid correlate(engine, { reference, secondary }, { window: 64 });\n';
    writeFileSync(join(project, 'offsets.ts'), example + misuse);
    const options =
      '--noEmit --strict --skipLibCheck --module nodenext --types node --typeRoots'.split(' ');
    await runSuccessfully(
      project,
      resolve('node_modules/.bin/tsc'),
      ...options,
      resolve('node_modules/@types'),
      'offsets.ts',
    );
  });
});
