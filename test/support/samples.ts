import { resolve } from 'node:path';

/** A real file, from the directory that `SAMPLES_DIR` names. */
export function getSamplePath(...path: string[]): string {
  const directory = process.env.SAMPLES_DIR;
  if (!directory) throw new Error('Set SAMPLES_DIR to the directory of sample files.');
  return resolve(directory, ...path);
}
