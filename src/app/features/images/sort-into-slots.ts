import type { DatasetDescriptor } from '../../../io/datasets/descriptor';
import { getOtherSlot } from '../../../model/acquisition';
import { findMatchingDataset, listMainDatasets, orderByDate } from '../../../io/datasets/select';
import type { ImageRole } from '../../../model/raster';

export type Slotted = Partial<Record<ImageRole, DatasetDescriptor>>;

export interface Sorting {
  readonly slots: Slotted;
  /** Otherwise it is only the chooser's first proposal. */
  readonly isCertain: boolean;
}

function sortByDate(first: DatasetDescriptor, second: DatasetDescriptor): Slotted {
  const [reference, secondary] = orderByDate(first, second);
  return { reference, secondary };
}

/** The same swath and burst, or else the same frequency and polarisation, of another product. */
export function findCounterpart(
  chosen: DatasetDescriptor,
  others: readonly DatasetDescriptor[],
): DatasetDescriptor | undefined {
  if (chosen.info.acquisition) return findMatchingDataset(chosen, others);
  if (chosen.dataset === undefined) return undefined;
  return others.find(({ path, dataset }) => path !== chosen.path && dataset === chosen.dataset);
}

/** Not two polarisations or bands of one acquisition. */
function areDistinctAcquisitions(first: DatasetDescriptor, second: DatasetDescriptor): boolean {
  const [a, b] = [first.info.date, second.info.date];
  return first.path === second.path ? a !== b : a !== b || !first.info.acquisition;
}

/** Where newly found images go, given those that are open and the slot that they were aimed at. */
export function sortIntoSlots(
  found: readonly DatasetDescriptor[],
  open: Slotted,
  target?: ImageRole,
): Sorting {
  const images = listMainDatasets(found);
  const [first] = images;
  const isAlone = images.length === 1;
  const matchSlot = (slot: ImageRole) => {
    const other = open[getOtherSlot(slot)];
    const match = other && findCounterpart(other, found);
    return { image: match ?? first, isCertain: isAlone || match !== undefined };
  };
  if (target) {
    const { image, isCertain } = matchSlot(target);
    return { slots: { ...open, [target]: image }, isCertain };
  }
  const candidates = images.slice(1).filter((other) => areDistinctAcquisitions(first, other));
  // An image with the same date may be a copy of `first` in another format.
  const partner =
    findCounterpart(first, images) ??
    candidates.find(({ info }) => info.date?.slice(0, 10) !== first.info.date?.slice(0, 10)) ??
    candidates.at(0);
  if (partner) return { slots: sortByDate(first, partner), isCertain: images.length === 2 };
  if (!open.reference && !open.secondary)
    return { slots: { reference: first }, isCertain: isAlone };
  const slot = open.reference ? 'secondary' : 'reference';
  const { image, isCertain } = matchSlot(slot);
  const { reference, secondary }: Slotted = { ...open, [slot]: image };
  return { slots: sortByDate(reference!, secondary!), isCertain: isCertain && !open[slot] };
}
