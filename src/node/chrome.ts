import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { InputError } from '../core/errors';

/** Chrome offers WebGPU on Linux, or without a GPU, only with the first flag. */
export const WEBGPU_FLAGS = [
  '--enable-unsafe-webgpu',
  // With this extension SwiftShader takes seconds to compile a kernel (Chromium 156).
  '--disable-dawn-features=use_vulkan_zero_initialize_workgroup_memory_extension',
] as const;

/** What a Linux desktop needs besides, to use its GPU. */
export const LINUX_GPU_FLAGS = ['--enable-features=Vulkan', '--ignore-gpu-blocklist'] as const;

/** What a Linux host with a GPU and no display needs besides. */
export const HEADLESS_GPU_FLAGS = [
  ...LINUX_GPU_FLAGS,
  '--use-angle=vulkan',
  '--disable-vulkan-surface',
  '--enable-gpu',
] as const;

const SWIFTSHADER_MANIFEST = 'vk_swiftshader_icd.json';

/** On Linux the command on the PATH is often a script; the executable is in one of these. */
const LINUX_DIRECTORIES = [
  '/opt/google/chrome',
  '/usr/lib/chromium',
  '/usr/lib/chromium-browser',
  '/usr/lib64/chromium-browser',
  '/snap/chromium/current/usr/lib/chromium-browser',
];

export function listEntries(directory: string): string[] {
  return existsSync(directory) ? readdirSync(directory).map((name) => join(directory, name)) : [];
}

function listSystemBrowsers(): string[] {
  const { env, platform } = process;
  if (platform === 'darwin') {
    return ['/Applications', join(homedir(), 'Applications')].flatMap((directory) =>
      ['Google Chrome', 'Chromium'].map(
        (name) => `${directory}/${name}.app/Contents/MacOS/${name}`,
      ),
    );
  }
  if (platform === 'win32') {
    return [env.PROGRAMFILES, env['PROGRAMFILES(X86)'], env.LOCALAPPDATA].flatMap((root) =>
      root
        ? ['Google/Chrome', 'Chromium'].map((vendor) =>
            join(root, vendor, 'Application/chrome.exe'),
          )
        : [],
    );
  }
  const directories = (env.PATH ?? '').split(delimiter).filter(Boolean);
  return ['google-chrome-stable', 'google-chrome', 'chromium', 'chromium-browser'].flatMap((name) =>
    directories.map((directory) => join(directory, name)),
  );
}

function listPlaywrightBrowsers(): string[] {
  const { env, platform } = process;
  const cache =
    platform === 'win32'
      ? join(homedir(), 'AppData/Local')
      : platform === 'darwin'
        ? join(homedir(), 'Library/Caches')
        : (env.XDG_CACHE_HOME ?? join(homedir(), '.cache'));
  const executables = ['Chromium', 'Google Chrome for Testing']
    .map((name) => `${name}.app/Contents/MacOS/${name}`)
    .concat('chrome', 'chrome.exe');
  return listEntries(env.PLAYWRIGHT_BROWSERS_PATH ?? join(cache, 'ms-playwright'))
    .filter((path) => /chromium-\d+$/.test(path))
    .reverse()
    .flatMap(listEntries)
    .flatMap((directory) => executables.map((executable) => join(directory, executable)));
}

function listInstalledBrowsers(): string[] {
  return [
    process.env.CHROME_PATH ?? '',
    ...listSystemBrowsers(),
    ...listPlaywrightBrowsers(),
  ].filter((path) => existsSync(path));
}

/** The path of Chrome or Chromium: `CHROME_PATH`, then the standard locations. */
export function findChrome(): string | undefined {
  const given = process.env.CHROME_PATH;
  if (given && !existsSync(given)) {
    throw new InputError(`CHROME_PATH names ${given}, which does not exist. Correct or unset it.`);
  }
  return listInstalledBrowsers()[0];
}

/** The manifest of the software Vulkan driver that ships with Chrome, for `VK_DRIVER_FILES`. */
export function findSwiftShader(): string | undefined {
  const directories = listInstalledBrowsers().flatMap((browser) => {
    const directory = dirname(realpathSync(browser));
    // Windows keeps it in a directory named for the version, macOS in the app's framework.
    const frameworks = listEntries(join(directory, '../Frameworks'));
    return [
      directory,
      ...listEntries(directory),
      ...frameworks.map((path) => join(path, 'Libraries')),
    ];
  });
  return [...directories, ...LINUX_DIRECTORIES]
    .map((directory) => join(directory, SWIFTSHADER_MANIFEST))
    .find((path) => existsSync(path));
}
