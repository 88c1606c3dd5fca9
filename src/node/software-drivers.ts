// The Vulkan drivers that compute on the CPU: Mesa's lavapipe and Chrome's SwiftShader.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { constants, homedir, tmpdir } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import { getErrorMessage } from '../core/errors';
import { findSwiftShader, listEntries } from './chrome';

export const LAVAPIPE_INSTALL_HINT =
  'Install it with "conda create -n lavapipe -c conda-forge mesa-lavapipe libvulkan-loader" ' +
  '(no activation is needed), or as mesa-vulkan-drivers on a recent Linux distribution.';

const VULKAN_LOADER = 'libvulkan.so.1';
const RTLD_NODELETE = 0x1000;

/** The active conda environment, then all that conda, mamba and micromamba have registered. */
function listCondaPrefixes(): string[] {
  const registry = join(homedir(), '.conda/environments.txt');
  const registered = existsSync(registry) ? readFileSync(registry, 'utf8').split(/\r?\n/) : [];
  return [process.env.CONDA_PREFIX ?? '', ...registered].filter(Boolean);
}

/** The manifest of lavapipe in a conda environment. The Vulkan loader finds the system's itself. */
function findCondaLavapipe(): string | undefined {
  return listCondaPrefixes()
    .flatMap((prefix) => listEntries(join(prefix, 'share/vulkan/icd.d')))
    .find((path) => basename(path).startsWith('lvp_icd'));
}

/** Keeps a Linux shared library loaded, so that Dawn finds it by name in any directory. */
function preloadLibrary(path: string): boolean {
  try {
    process.dlopen({ exports: {} }, path, constants.dlopen.RTLD_LAZY | RTLD_NODELETE);
    return true;
  } catch (error) {
    // Node loads it, then throws because it is not an add-on.
    return getErrorMessage(error).includes('self-register');
  }
}

/** Loads the system's Vulkan loader, or else that of a conda environment or of Chrome. */
export function preloadVulkanLoader(): void {
  if (process.platform !== 'linux' || preloadLibrary(VULKAN_LOADER)) return;
  const swiftShader = findSwiftShader();
  [
    ...listCondaPrefixes().map((prefix) => join(prefix, 'lib')),
    ...(swiftShader ? [dirname(swiftShader)] : []),
  ].some((directory) => preloadLibrary(join(directory, VULKAN_LOADER)));
}

/** Adds both drivers to the system's. The loader ignores them if `VK_DRIVER_FILES` is set. */
export function registerSoftwareDrivers(): void {
  const added = process.env.VK_ADD_DRIVER_FILES?.split(delimiter) ?? [];
  const manifests = [...added, findCondaLavapipe(), findSwiftShader()].filter(Boolean);
  process.env.VK_ADD_DRIVER_FILES = [...new Set(manifests)].join(delimiter);
}

/**
 * SwiftShader reads its thread count once, when its first device is created, and only from a file
 * in the working directory. Dawn creates the device before `requestDevice` returns.
 */
export function openSwiftShaderDevice(adapter: GPUAdapter, threadCount: number) {
  const [previous, directory] = [process.cwd(), mkdtempSync(join(tmpdir(), 'driftscope-'))];
  try {
    writeFileSync(join(directory, 'SwiftShader.ini'), `[Processor]\nThreadCount=${threadCount}\n`);
    process.chdir(directory);
    return adapter.requestDevice();
  } finally {
    process.chdir(previous);
    rmSync(directory, { recursive: true });
  }
}
