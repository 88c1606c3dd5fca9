// The mask of the selected pair: the pixels that take no part in matching.
import type { AxisPair } from '../../../core/axes';
import { InputError } from '../../../core/errors';
import { createNumberedName } from '../../../core/format';
import type { PathedFile } from '../../../io/sources/blob-files';
import { resolveInfo } from '../../../model/acquisition';
import type { MaskPart } from '../../../model/pixel-mask';
import { maskSchema } from '../../../model/postprocess-options';
import type { AppStore } from '../../store/app-store';
import {
  editProject,
  selectAcquisition,
  selectPair,
  selectPairId,
  selectTerrainSource,
} from '../../store/project';

const NO_PARTS: readonly MaskPart[] = [];

export const selectMask = (app: AppStore, pairId?: string) =>
  selectPair(app, pairId).mask ?? NO_PARTS;

function addMaskPart(app: AppStore, part: MaskPart, pairId?: string): void {
  const mask = [...selectMask(app, pairId), part];
  const { error } = maskSchema.safeParse(mask);
  if (error)
    throw new InputError(`${part.name} cannot be added to the mask (${error.issues[0].message}).`);
  editProject(app, { mask }, { pairId });
}

export function addDrawnMask(app: AppStore, ring: readonly AxisPair[]): void {
  addMaskPart(app, { name: createNumberedName('Mask', selectMask(app)), rings: [[...ring]] });
}

/** The request that reads `given` onto the selected reference. */
export function createMaskRequest(app: AppStore, given: readonly PathedFile[]) {
  const acquisition = selectAcquisition(app, 'reference');
  if (!acquisition) throw new InputError(`Open the images before ${given[0].path}.`);
  return { given, reference: resolveInfo(acquisition), terrain: selectTerrainSource(app) };
}

export async function loadMask(app: AppStore, given: readonly PathedFile[]): Promise<void> {
  if (given.length === 0) return;
  // The selection can change while the file is read.
  const pairId = selectPairId(app);
  addMaskPart(
    app,
    await app.workers.callAnalysis('readMask', createMaskRequest(app, given)),
    pairId,
  );
}

export function removeMaskPart(app: AppStore, part: MaskPart): void {
  const mask = selectMask(app).filter((other) => other !== part);
  const run = editProject(app, { mask: mask.length > 0 ? mask : undefined });
  app.notify({ level: 'info', title: `Removed ${part.name}`, action: { label: 'Undo', run } });
}
