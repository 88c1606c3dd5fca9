// `--resample FILE`: the secondary on the reference's grid.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { InputError } from '../core/errors';
import { formatDuration } from '../core/format';
import type { Progress } from '../engine/request';
import { listIsceRasterNames } from '../io/writers/isce-raster';
import { DEFAULT_CORRECTION } from '../model/correction';
import type { ImagePair } from '../model/raster';
import type { RunRecord } from '../model/run-record';
import { acquireOutputLock } from '../node/output-lock';
import { writeOutputs } from '../node/write-outputs';
import {
  checkResampling,
  createResampledSidecars,
  resampleSecondary,
} from '../pipeline/coregistration/resample-secondary';
import { createCorrection } from '../postprocess/correction';
import { needsWriting } from './output-guard';
import type { RunContext } from './run-pair';

const SAMPLE_BYTES = 8;

interface OtherFiles {
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  /** Whether the offsets of this command exist, so that an existing raster may come from them. */
  readonly hasOffsets: boolean;
}

/** Checks `path` and the pair before any GPU work. Returns the writer, unless the file is finished. */
export async function planResampling(
  context: RunContext,
  path: string,
  images: ImagePair,
  { inputs, outputs, hasOffsets }: OtherFiles,
) {
  const {
    flags,
    settings: { steps },
    correction: correctionName = DEFAULT_CORRECTION,
    log,
  } = context;
  const [directory, name] = [dirname(path), basename(path)];
  const names = listIsceRasterNames(name);
  if ([sep, '/'].some((end) => path.endsWith(end)))
    throw new InputError(`--resample ${path} names a directory. Name a file.`);
  const paths = names.map((each) => resolve(directory, each));
  const shared = outputs.find((output) => paths.includes(resolve(output)));
  if (shared)
    throw new InputError(
      `--resample ${path} would overwrite the output ${shared}. Choose another name.`,
    );

  if (!needsWriting(directory, names, inputs, flags.redo)) {
    const { height, width } = images.reference.info;
    const isFinished =
      hasOffsets &&
      statSync(path).size === SAMPLE_BYTES * height * width &&
      createResampledSidecars(images, name, correctionName).every((sidecar) => {
        const sidecarPath = join(directory, sidecar.name);
        return existsSync(sidecarPath) && readFileSync(sidecarPath).equals(sidecar.bytes);
      });
    if (!isFinished)
      throw new InputError(
        `${path} exists but is not the finished result of this command. Add --redo to overwrite it, or choose another --resample.`,
      );
    log(`${path} exists and is skipped. --redo overwrites it.`);
    return undefined;
  }
  const assumption = await checkResampling(images);
  if (assumption) log(assumption);

  return async (run: RunRecord, onProgress?: (progress: Progress) => void) => {
    const started = performance.now();
    using lock = await acquireOutputLock(directory, name);
    if (!needsWriting(directory, names, inputs, flags.redo))
      throw new InputError(`Another run has written ${path}. Choose another --resample.`);
    const correction = {
      name: correctionName,
      offsets: createCorrection(run, correctionName, steps),
    };
    const engine = await context.getEngine();
    const files = await resampleSecondary(engine, images, name, correction, { onProgress });
    await writeOutputs(directory, files, { beforeCommit: lock.assertHeld }).finally(() =>
      engine.forget(images.secondary),
    );
    log(
      `Wrote ${path} with the correction ${correctionName} in ${formatDuration((performance.now() - started) / 1000)}.`,
    );
  };
}
