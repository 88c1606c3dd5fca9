import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createDiskFileSet } from '../../src/node/files';
import { createTempDirectory } from '../support/temp-directory';

const MIB = 2 ** 20;

test.for([-5000, -100, 0, 100])(
  'a run with a gap that starts %i bytes from the end of a piece is read whole',
  async (shift) => {
    const [path, bytes] = [join(createTempDirectory(), 'raw'), randomBytes(9 * MIB)];
    writeFileSync(path, bytes);
    const ranges = [
      { offset: 7, into: new Uint8Array(4 * MIB + shift) },
      { offset: 7 + 4 * MIB + shift + 5000, into: new Uint8Array(4.5 * MIB) },
    ];
    await (await createDiskFileSet([path]).open(path)).read(ranges);
    for (const { offset, into } of ranges)
      expect(bytes.subarray(offset, offset + into.length).equals(into)).toBe(true);
  },
);
