import { locateShapes } from '../io/masks/locate-shapes';
import { readMaskFile, readRegions } from '../io/masks/read-mask';
import { parsePostprocessOptions } from '../model/postprocess-options';
import type { RasterInfo } from '../model/raster';
import { createDiskFileSet } from '../node/files';
import type { Log, RunSetup } from './run-setup';

/** `setup` with its shapes on `reference`. `--mask` and `--stable` replace their counterparts in `--params`. */
export async function addMaskFiles<Setup extends RunSetup & { readonly log: Log }>(
  setup: Setup,
  reference: RasterInfo,
): Promise<Setup> {
  const { flags, log } = setup;
  let { steps } = setup.settings;
  const shapes = {
    points: setup.settings.points,
    mask: setup.settings.mask,
    regions: steps?.regions,
  };
  const { points, regions: savedRegions, mask: savedMask } = await locateShapes(shapes, reference);
  let mask = savedMask;
  if (savedRegions) steps = { ...steps, regions: savedRegions };
  const inputs = [...setup.inputs];
  if (flags.mask) {
    const { part, paths, fraction } = await readMaskFile(
      createDiskFileSet([flags.mask]),
      reference,
    );
    log(`--mask leaves out ${Number((100 * fraction).toPrecision(3))}% of the reference.`);
    mask = [part];
    inputs.push(...paths);
  }
  if (flags.stable) {
    const { regions, paths } = await readRegions(
      createDiskFileSet([flags.stable]),
      reference,
      'stable',
    );
    const others = steps?.regions?.filter(({ role }) => role !== 'stable') ?? [];
    steps = parsePostprocessOptions({ ...steps, regions: [...others, ...regions] }, flags.stable);
    inputs.push(...paths);
  }
  return { ...setup, inputs, settings: { ...setup.settings, points, mask, steps } };
}
