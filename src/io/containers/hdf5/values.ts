// Reads HDF5 metadata: scalars, vectors, strings and string attributes.

import { computeProduct } from '../../../core/math';
import { readPixels64, viewComponents } from '../../rasters/decode';
import { getBounds } from '../../../model/raster';
import { type Container, Cursor } from './container';
import { type Dataset, findDataset, type Datatype, readDatatype } from './dataset';
import { openPlane } from './plane';
import { listRecords } from './btrees';
import { findAddress, openHeap, findMessageBody, MESSAGES, readMessages } from './groups';

async function readElements(
  file: Container,
  { storage, type }: Dataset,
  count = 1,
): Promise<Cursor | undefined> {
  if (storage.kind === 'compact') return new Cursor(storage.bytes);
  return storage.kind === 'contiguous' && storage.address !== undefined
    ? file.readAt(storage.address, count * type.size)
    : undefined;
}

/** The values of a scalar or a vector. None if there is no such dataset. */
export async function readNumbers(
  file: Container,
  path: string,
): Promise<ArrayLike<number> & Iterable<number>> {
  const dataset = await findDataset(file, path);
  if (dataset?.type.kind === 'int64') {
    const element = await readElements(file, dataset);
    return element ? [element.uint(8)] : [];
  }
  if (dataset?.type.kind !== 'number' || dataset.shape.includes(0)) return [];
  const raster = await openPlane(file, dataset, path);
  return readPixels64(raster, { ...getBounds(raster.info), height: 1 });
}

export async function readNumber(file: Container, path: string): Promise<number | undefined> {
  return (await readNumbers(file, path))[0];
}

export async function readString(file: Container, path: string): Promise<string | undefined> {
  const dataset = await findDataset(file, path);
  const element = dataset && (await readElements(file, dataset));
  return element && readText(file, dataset.type, element);
}

/** The strings of an array, in storage order. None if there is no such dataset. */
export async function readStrings(file: Container, path: string): Promise<(string | undefined)[]> {
  const dataset = await findDataset(file, path);
  if (!dataset?.type.size) return [];
  const count = computeProduct(dataset.shape);
  const elements = await readElements(file, dataset, count);
  const strings: (string | undefined)[] = [];
  while (elements && strings.length < count)
    strings.push(await readText(file, dataset.type, new Cursor(elements.take(dataset.type.size))));
  return strings;
}

/** Reads a scalar that h5py wrote from a `bool`: an enumeration of one byte. */
export async function readBoolean(file: Container, path: string): Promise<boolean | undefined> {
  const dataset = await findDataset(file, path);
  const element = dataset?.type.size === 1 ? await readElements(file, dataset) : undefined;
  return element && element.uint(1) !== 0;
}

/** Decodes `element` if `type` is a string type, of fixed or variable length. */
export async function readText(
  file: Container,
  type: Datatype,
  element: Cursor,
): Promise<string | undefined> {
  if (type.kind === 'text') return element.text(type.size);
  if (type.kind !== 'heap-text') return undefined;

  const [length, address, objectIndex] = [element.uint(4), element.uint(8), element.uint(4)];
  if (length === 0) return undefined;
  const heapBytes = (await file.readAt(address, 16)).expect('GCOL').skip(4).uint(8);
  const heap = (await file.readAt(address, heapBytes)).skip(16);
  for (;;) {
    const [index, size] = [heap.uint(2), heap.skip(6).uint(8)];
    if (index === objectIndex) return heap.text(length);
    heap.skip(Math.ceil(size / 8) * 8);
  }
}

/** The attribute messages of an object: those in its header, then those in dense storage. */
async function readAttributeMessages(file: Container, address: number): Promise<Cursor[]> {
  const messages = await readMessages(file, address);
  const attributes = messages
    .filter(({ type, isShared }) => type === MESSAGES.attribute && !isShared)
    .map(({ bytes }) => new Cursor(bytes));
  const dense = await findMessageBody(file, messages, MESSAGES.attributeInfo);
  const heapAddress = dense?.skip(dense.skip(1).uint(1) & 1 ? 2 : 0).address();
  if (heapAddress !== undefined) {
    const fetchObject = await openHeap(file, heapAddress);
    for (const record of await listRecords(file, dense?.address()))
      attributes.push(await fetchObject(record));
  }
  return attributes;
}

type Attribute = string | ArrayLike<number> | undefined;

/** The attributes of the object at `path`, as functions that decode a string or numbers. */
export async function listAttributes(
  file: Container,
  path: string,
): Promise<Map<string, () => Promise<Attribute>>> {
  const address = await findAddress(file, path);
  const attributes = new Map<string, () => Promise<Attribute>>();
  for (const message of address === undefined ? [] : await readAttributeMessages(file, address)) {
    const [version, flags] = message.uints(2, 1);
    // Version 1 pads each field to 8 bytes, and version 3 adds a byte for the name's encoding.
    const [nameBytes, typeBytes, spaceBytes] = message
      .uints(3, 2)
      .map((size) => (version === 1 ? Math.ceil(size / 8) * 8 : size));
    if (version > 1 && (flags & 1) !== 0) continue;
    const name = message.skip(version === 3 ? 1 : 0).text(nameBytes);
    const body = message.take(message.remaining);
    attributes.set(name, async () => {
      const fields = new Cursor(body);
      const type = readDatatype(new Cursor(fields.take(typeBytes)));
      const space = new Cursor(fields.take(spaceBytes));
      const [spaceVersion, rank] = space.uints(2, 1);
      const count = computeProduct(space.skip(spaceVersion === 1 ? 6 : 2).uints(rank, 8));
      if (type.kind === 'number') return viewComponents(fields.take(count * type.size), type);
      return type.kind === 'int64' ? [fields.uint(8)] : readText(file, type, fields);
    });
  }
  return attributes;
}

/** The string attribute `name` of the object at `path`, or `undefined` if there is none. */
export async function readTextAttribute(
  file: Container,
  path: string,
  name: string,
): Promise<string | undefined> {
  const value = await (await listAttributes(file, path)).get(name)?.();
  return typeof value === 'string' ? value : undefined;
}
