// After upgrading proj4 or epsg-index: empty src/geometry/unsupported-epsg-codes.json, run this with
// EPSG_STRIDE=1, and fill the file with the codes that the failure lists.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { InputError } from '../../src/core/errors';
import { loadProjection } from '../../src/geometry/crs';
import { wrapLongitude, computeDistanceMetres } from '../../src/geometry/ellipsoid';

const STRIDE = Number(process.env.EPSG_STRIDE ?? 17);
const TOLERANCE_METRES = 10;

interface IndexEntry {
  readonly code: string;
  readonly kind: string;
  readonly bbox: [north: number, west: number, south: number, east: number] | null;
}

/** An off-centre point in the area of use of every `STRIDE`th horizontal CRS. */
function createTestPoints(): number[][] {
  const index: Record<string, IndexEntry> = JSON.parse(
    readFileSync('node_modules/epsg-index/all.json', 'utf8'),
  );
  return Object.values(index).flatMap(({ code, kind, bbox }, position) => {
    if (!bbox || !/PROJ|GEOG|COMPOUND/.test(kind) || position % STRIDE !== 0) return [];
    const [north, west, south, east] = bbox;
    const width = east - west + (east < west ? 360 : 0);
    return [[Number(code), wrapLongitude(west + 0.6 * width, 0), south + 0.6 * (north - south)]];
  });
}

/** The codes that are over `TOLERANCE_METRES` off at any of `points`, and the fraction refused. */
async function compareWithGdal(points: number[][]) {
  const references: number[][] = JSON.parse(
    execFileSync('/usr/bin/python3', [`${import.meta.dirname}/epsg-reference.py`], {
      input: JSON.stringify(points),
      env: { ...process.env, OSR_USE_NON_DEPRECATED: 'NO', PROJ_NETWORK: 'OFF' },
      encoding: 'utf8',
      stdio: 'pipe',
    }),
  );
  const mislocatedCodes: number[] = [];
  let refusedCount = 0;
  for (const [code, longitude, latitude, x, y] of references) {
    try {
      const { forward, inverse } = await loadProjection(`EPSG:${code}`);
      const errors = [inverse([x, y]), inverse(forward([longitude, latitude]))].map((actual) =>
        computeDistanceMetres(
          { longitude, latitude },
          { longitude: actual[0], latitude: actual[1] },
        ),
      );
      if (!(Math.max(...errors) < TOLERANCE_METRES)) mislocatedCodes.push(code);
    } catch (error) {
      if (error instanceof InputError) refusedCount++;
      else mislocatedCodes.push(code);
    }
  }
  return {
    mislocated: [...new Set(mislocatedCodes)].join(),
    refused: refusedCount / references.length,
  };
}

test('an EPSG code is located as in GDAL, or refused', { timeout: 1_800_000 }, async () => {
  const { mislocated, refused } = await compareWithGdal(createTestPoints());
  expect(mislocated).toBe('');
  expect(refused).toBeLessThan(0.15);
});

// The codes that a failure lists belong in REGIONAL_DATUMS, in src/geometry/crs.ts.
test(
  'a datum is located in each region that has its own shift, or refused',
  { timeout: 600_000 },
  async () => {
    const points = execFileSync('/usr/bin/python3', [`${import.meta.dirname}/regional-datums.py`], {
      encoding: 'utf8',
    });
    const { mislocated, refused } = await compareWithGdal(JSON.parse(points));
    expect(mislocated).toBe('');
    expect(refused).toBeLessThan(0.5);
  },
);
