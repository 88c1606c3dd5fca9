import { execFileSync, spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { isSwiftShader, listAdapters } from '../../src/node/gpu';

/**
 * Runs before the Node suites. Lavapipe keeps its compiled kernels on disk, where SwiftShader
 * compiles them again in every process. Without a conda program the suites run on SwiftShader.
 */
export default async function installLavapipe(): Promise<void> {
  if (process.platform !== 'linux') return;
  const adapters = await listAdapters();
  if (adapters.some(({ name }) => !isSwiftShader(name))) return;
  const conda = ['micromamba', 'mamba', 'conda'].find(
    (name) => !spawnSync(name, ['--version']).error,
  );
  if (!conda) return;
  const prefix = resolve('.cache/lavapipe');
  console.log(`No GPU was found. Installing lavapipe in ${prefix}.`);
  execFileSync(conda, ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', 'mesa-lavapipe'], {
    stdio: 'inherit',
  });
}
