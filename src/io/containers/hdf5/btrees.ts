import { type Container, Cursor } from './container';

/** Signature, version, type and checksum. */
const NODE_OVERHEAD = 10;

function markVisited(visited: Set<number | undefined>, address: number | undefined): void {
  if (visited.has(address)) throw new Error(`an HDF5 B-tree has a cycle at address ${address}`);
  visited.add(address);
}

/** The leaves of a version 1 B-tree, each with the key before it. */
export async function listLeaves(file: Container, root: number, keyBytes: number) {
  const leaves: { key: Cursor; address: number }[] = [];
  const visited = new Set<number>();
  const nodes = [root];
  for (const node of nodes) {
    markVisited(visited, node);
    const header = (await file.readAt(node, 8)).expect('TREE').skip(1);
    const [level, count] = [header.uint(1), header.uint(2)];
    const entries = await file.readAt(node + 24, count * (keyBytes + 8));
    for (let index = 0; index < count; index++) {
      const [key, address] = [new Cursor(entries.take(keyBytes)), entries.uint(8)];
      if (level === 0) leaves.push({ key, address });
      else nodes.push(address);
    }
  }
  return leaves;
}

function getCounterBytes(maxRecords: number): number {
  return Math.floor(Math.log2(maxRecords) / 8) + 1;
}

/** The records of a version 2 B-tree, in no order. */
export async function listRecords(file: Container, address: number | undefined): Promise<Cursor[]> {
  const header = (await file.readAt(address, 26)).expect('BTHD').skip(2);
  const [nodeBytes, recordBytes, depth] = [header.uint(4), header.uint(2), header.uint(2)];
  const nodes = [{ address: header.skip(2).address(), count: header.uint(2), depth }];
  if (nodes[0].count === 0) return [];

  // The fields of a pointer to a child are just wide enough for the records that it could hold.
  let capacity = Math.floor((nodeBytes - NODE_OVERHEAD) / recordBytes);
  const countBytes = getCounterBytes(capacity);
  const totalBytes = [0];
  for (let level = 1; level <= depth; level++) {
    const pointerBytes = 8 + countBytes + totalBytes[level - 1];
    const maxRecords = Math.floor(
      (nodeBytes - NODE_OVERHEAD - pointerBytes) / (recordBytes + pointerBytes),
    );
    capacity = (maxRecords + 1) * capacity + maxRecords;
    totalBytes.push(getCounterBytes(capacity));
  }

  const records: Cursor[] = [];
  const visited = new Set<number | undefined>();
  for (const node of nodes) {
    markVisited(visited, node.address);
    const body = (await file.readAt(node.address, nodeBytes))
      .expect(node.depth > 0 ? 'BTIN' : 'BTLF')
      .skip(2);
    for (let index = 0; index < node.count; index++)
      records.push(new Cursor(body.take(recordBytes)));
    for (let index = 0; node.depth > 0 && index <= node.count; index++) {
      nodes.push({ address: body.address(), count: body.uint(countBytes), depth: node.depth - 1 });
      body.skip(totalBytes[node.depth - 1]);
    }
  }
  return records;
}
