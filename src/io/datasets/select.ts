// Selects datasets by name, and matches them between the products of a pair.

import { InputError } from '../../core/errors';
import { isRawPair } from '../../geometry/alignment';
import type { DatasetDescriptor } from './descriptor';
import { listJoinedDatasets } from './joined-product';
import type { RasterInfo } from '../../model/raster';

/** The descriptors to offer first: whole images, if there are any. */
export function listMainDatasets(
  descriptors: readonly DatasetDescriptor[],
): readonly DatasetDescriptor[] {
  const images = descriptors.filter(({ role }) => role === 'image');
  return images.length > 0 ? images : descriptors;
}

/** The name that `--dataset` takes for a descriptor. */
export function getDatasetName(descriptor: DatasetDescriptor): string {
  return descriptor.dataset ?? descriptor.label;
}

function splitWords(name: string): string[] {
  return name
    .toLowerCase()
    .replaceAll('frequency', '')
    .split(/[\s/,:_]+/)
    .filter(Boolean);
}

/** The descriptors that `dataset` names, in full or by some of their words (`HH`, `iw2/vv`). */
export function filterDatasetsByName(
  descriptors: readonly DatasetDescriptor[],
  dataset = '',
): readonly DatasetDescriptor[] {
  const requestedWords = splitWords(dataset);
  const exact = descriptors.filter(
    (each) => splitWords(getDatasetName(each)).join() === requestedWords.join(),
  );
  const partial = descriptors.filter((each) => {
    const words = splitWords(`${getDatasetName(each)} ${each.info.band?.name ?? ''}`);
    return requestedWords.every((word) => words.includes(word));
  });
  return listMainDatasets(exact.length > 0 ? exact : partial);
}

/** The one descriptor that `dataset` names. Without it the product must hold just one image. */
export function chooseDataset(
  productName: string,
  descriptors: readonly DatasetDescriptor[],
  dataset?: string,
): DatasetDescriptor {
  const matches = filterDatasetsByName(descriptors, dataset);
  if (matches.length === 1) return matches[0];
  const names = (matches.length > 0 ? matches : listMainDatasets(descriptors))
    .map(getDatasetName)
    .join(', ');
  const problem = matches.length > 0 ? 'holds several images' : `has no dataset "${dataset}"`;
  throw new InputError(`${productName} ${problem}. Choose one with --dataset: ${names}.`);
}

/**
 * `chooseDataset`, or the joined bursts that `dataset` names. With `prefersJoined` they replace a
 * swath as it is stored too.
 */
export function chooseImage(
  productName: string,
  descriptors: readonly DatasetDescriptor[],
  dataset: string | undefined,
  prefersJoined: boolean,
): DatasetDescriptor {
  const joined = filterDatasetsByName(listJoinedDatasets(descriptors), dataset);
  const usesJoined =
    joined.length > 0 && (prefersJoined || filterDatasetsByName(descriptors, dataset).length !== 1);
  return chooseDataset(productName, usesJoined ? joined : descriptors, dataset);
}

/** The earlier image first. Without both dates the order is kept. */
export function orderByDate<T extends { readonly info: RasterInfo }>(first: T, second: T): [T, T] {
  const [a, b] = [first.info.date, second.info.date];
  return a && b && b < a ? [second, first] : [first, second];
}

/** Bursts follow each other by about 2.75 s, and their times recur to a few milliseconds. */
const SAME_BURST_SECONDS = 1;

const isJoined = ({ radar }: RasterInfo) => radar?.joinedBursts !== undefined;

function isSameFootprint({ acquisition: a }: RasterInfo, { acquisition: b }: RasterInfo): boolean {
  if (!a || !b || a.polarisation !== b.polarisation) return false;
  const swaths = a.swath?.split('+');
  if (a.swath !== b.swath && !b.swath?.split('+').some((swath) => swaths?.includes(swath)))
    return false;
  if (!a.burst || !b.burst) return a.burst === b.burst;
  if (a.burst.id !== undefined && b.burst.id !== undefined) return a.burst.id === b.burst.id;
  return Math.abs(a.burst.nodeSeconds - b.burst.nodeSeconds) < SAME_BURST_SECONDS;
}

/** In another product, the dataset, or the swath, polarisation and burst, that go with `chosen`. */
export function findMatchingDataset(
  chosen: DatasetDescriptor,
  others: readonly DatasetDescriptor[],
): DatasetDescriptor | undefined {
  const isMatch = ({ info, dataset }: DatasetDescriptor) =>
    info.acquisition
      ? isSameFootprint(chosen.info, info) &&
        (info.acquisition.swath !== undefined || dataset === chosen.dataset)
      : dataset !== undefined && dataset === chosen.dataset;
  const matches = others.filter(
    (other) =>
      other.id !== chosen.id && isJoined(other.info) === isJoined(chosen.info) && isMatch(other),
  );
  // A joined image is also matched by one that holds other swaths too.
  return (
    matches.find(({ info }) => info.acquisition?.swath === chosen.info.acquisition?.swath) ??
    matches[0]
  );
}

/** Warnings to show before this pair is correlated. */
export function listPairNotes(
  reference: RasterInfo,
  secondary: RasterInfo,
  hasTerrain = false,
): string[] {
  if (!reference.acquisition || !secondary.acquisition) return [];
  const remedy = isRawPair({ reference, secondary })
    ? 'so they are given in pixels only. Metres and velocities need a DEM, or one height for a flat scene.'
    : 'and the automatic gross offset is needed to find it.';
  const notes =
    hasTerrain && isRawPair({ reference, secondary })
      ? []
      : [
          `These are raw products and are not coregistered: offsets include the misregistration between them, ${remedy}`,
        ];
  if (!isSameFootprint(reference, secondary)) {
    notes.push('Their swaths, polarisations or bursts differ. Choose the same in both.');
  }
  return notes;
}
