// HDF5 object headers and groups: resolves a path to the messages of an object.

import { type Container, createUnsupportedFeatureError, CHECKSUM_BYTES, Cursor } from './container';
import { listLeaves, listRecords } from './btrees';

export const MESSAGES = {
  dataspace: 0x01,
  linkInfo: 0x02,
  datatype: 0x03,
  fillValue: 0x05,
  link: 0x06,
  externalFiles: 0x07,
  layout: 0x08,
  filters: 0x0b,
  attribute: 0x0c,
  continuation: 0x10,
  symbolTable: 0x11,
  attributeInfo: 0x15,
} as const;

interface Message {
  readonly type: number;
  readonly isShared: boolean;
  readonly bytes: Uint8Array;
}

const MAX_BLOCKS = 4096;

async function readFirstBlock(file: Container, address: number) {
  const prefix = await file.readAt(address, 40);
  const available = prefix.remaining;
  if (prefix.uint(1) === 1) {
    return {
      isOld: true,
      headerBytes: 8,
      block: await file.readAt(address + 16, prefix.skip(7).uint(4)),
    };
  }
  const flags = prefix.expect('HDR').skip(1).uint(1);
  const size = prefix.skip((flags & 0x20 ? 16 : 0) + (flags & 0x10 ? 4 : 0)).uint(1 << (flags & 3));
  const block = await file.readAt(address + available - prefix.remaining, size);
  return { isOld: false, headerBytes: flags & 4 ? 6 : 4, block };
}

/** The messages in the header of a group, dataset or named type. */
export async function readMessages(file: Container, address: number): Promise<Message[]> {
  const { isOld: isVersion1, headerBytes, block: first } = await readFirstBlock(file, address);
  const messages: Message[] = [];
  const blocks = [first];
  for (const block of blocks) {
    if (blocks.length > MAX_BLOCKS) throw new Error(`an HDF5 header has over ${MAX_BLOCKS} blocks`);
    while (block.remaining >= headerBytes) {
      const header = new Cursor(block.take(headerBytes));
      const type = header.uint(isVersion1 ? 2 : 1);
      const bytes = block.take(header.uint(2));
      messages.push({ type, isShared: (header.uint(1) & 2) !== 0, bytes });
      if (type !== MESSAGES.continuation) continue;
      const [next, length] = new Cursor(bytes).uints(2, 8);
      blocks.push(
        isVersion1
          ? await file.readAt(next, length)
          : (await file.readAt(next, length - CHECKSUM_BYTES)).expect('OCHK'),
      );
    }
  }
  return messages;
}

/** The body of the message of that type. A shared one is fetched from the object that holds it. */
export async function findMessageBody(
  file: Container,
  messages: readonly Message[],
  type: number,
): Promise<Cursor | undefined> {
  const message = messages.find((each) => each.type === type);
  if (!message?.isShared) return message && new Cursor(message.bytes);
  const pointer = new Cursor(message.bytes);
  const [version, storageType] = pointer.uints(2, 1);
  if (version === 1 || (version === 3 && storageType !== 2))
    throw createUnsupportedFeatureError(file.source, 'a table of shared HDF5 messages');
  const sharedMessage = (await readMessages(file, pointer.uint(8))).find(
    (each) => each.type === type,
  );
  return sharedMessage && new Cursor(sharedMessage.bytes);
}

type Link = [name: string, address: number];

const SYMBOL_BYTES = 40;

/** Empty for soft and external links. */
function readHardLink(message: Cursor): Link[] {
  const flags = message.skip(1).uint(1);
  const isHard = !(flags & 8) || message.uint(1) === 0;
  message.skip((flags & 4 ? 8 : 0) + (flags & 16 ? 1 : 0));
  const name = message.text(message.uint(1 << (flags & 3)));
  return isHard ? [[name, message.uint(8)]] : [];
}

async function readSymbolLinks(file: Container, table: Cursor): Promise<Link[]> {
  const [tree, heapAddress] = table.uints(2, 8);
  const [size, , address] = (await file.readAt(heapAddress, 32)).expect('HEAP').skip(4).uints(3, 8);
  const names = (await file.readAt(address, size)).take(size);
  const links: Link[] = [];
  for (const leaf of await listLeaves(file, tree, 8)) {
    const count = (await file.readAt(leaf.address, 8)).expect('SNOD').skip(2).uint(2);
    const symbols = await file.readAt(leaf.address + 8, count * SYMBOL_BYTES);
    for (let index = 0; index < count; index++) {
      const symbol = new Cursor(symbols.take(SYMBOL_BYTES));
      links.push([new Cursor(names).skip(symbol.uint(8)).terminatedText(), symbol.uint(8)]);
    }
  }
  return links;
}

/** Creates a function that fetches an object of a fractal heap by its identifier. */
export async function openHeap(
  file: Container,
  address: number,
): Promise<(id: Cursor) => Promise<Cursor>> {
  const header = (await file.readAt(address, 142)).expect('FRHP');
  const isFiltered = header.skip(3).uint(2) > 0;
  const width = header.skip(101).uint(2);
  const [firstBlockSize, maxBlockSize] = header.uints(2, 8);
  const offsetBytes = Math.ceil(header.uint(2) / 8);
  const root = header.skip(2).uint(8);
  const rows = header.uint(2);
  return async (id) => {
    const isManaged = id.uint(1) === 0;
    let offset = id.uint(offsetBytes);
    const length = id.uint(2);
    if (rows === 0 && isManaged && !isFiltered) return file.readAt(root + offset, length);
    // Two rows of blocks have the first size, and each further row doubles it.
    for (let row = 0; row < rows && isManaged && !isFiltered; row++) {
      const size = firstBlockSize * 2 ** Math.max(row - 1, 0);
      if (size > maxBlockSize) break;
      if (offset < size * width) {
        const entry = root + 13 + offsetBytes + 8 * (row * width + Math.floor(offset / size));
        return file.readAt((await file.readAt(entry, 8)).uint(8) + (offset % size), length);
      }
      offset -= size * width;
    }
    throw createUnsupportedFeatureError(file.source, 'a very large or compressed HDF5 group');
  };
}

/** The members of a group, by name. A dataset has none. */
async function listMembers(file: Container, address: number): Promise<Map<string, number>> {
  const messages = await readMessages(file, address);
  const table = await findMessageBody(file, messages, MESSAGES.symbolTable);
  if (table) return new Map(await readSymbolLinks(file, table));

  const links = messages
    .filter(({ type }) => type === MESSAGES.link)
    .flatMap(({ bytes }) => readHardLink(new Cursor(bytes)));
  const dense = await findMessageBody(file, messages, MESSAGES.linkInfo);
  const heapAddress = dense?.skip(dense.skip(1).uint(1) & 1 ? 8 : 0).address();
  if (heapAddress !== undefined) {
    const fetchObject = await openHeap(file, heapAddress);
    for (const record of await listRecords(file, dense?.address()))
      links.push(...readHardLink(await fetchObject(record.skip(4))));
  }
  return new Map(links);
}

/** The address of the object at a path such as `data/VV`. */
export async function findAddress(file: Container, path: string): Promise<number | undefined> {
  let address: number | undefined = file.root;
  for (const name of path.split('/').filter(Boolean)) {
    if (address !== undefined) address = (await listMembers(file, address)).get(name);
  }
  return address;
}

/** The sorted names in the group at `path`. None if there is no such group. */
export async function listMemberNames(file: Container, path: string): Promise<string[]> {
  const address = await findAddress(file, path);
  return address === undefined ? [] : [...(await listMembers(file, address)).keys()].sort();
}
