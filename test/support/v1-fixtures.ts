import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';

export const GOLDEN_TOLERANCE_PX = 0.002;

/** The absolute path of a file in test/fixtures/v1. */
export function getFixturePath(path: string): string {
  return join(import.meta.dirname, '../fixtures/v1', path);
}

export function readFixtureText(path: string): string {
  return readFileSync(getFixturePath(path), 'utf8');
}

export function parseCsvRows(text: string): Record<string, number | string | null>[] {
  const options = { header: true, dynamicTyping: true, skipEmptyLines: true };
  return Papa.parse<Record<string, number | string | null>>(text, options).data;
}

/** The largest absolute difference; Infinity if the lengths or the NaN positions differ. */
export function computeMaxDifference(
  actual: readonly number[],
  expected: readonly number[],
): number {
  if (actual.length !== expected.length) return Infinity;
  const differences = expected.map((value, index) =>
    Object.is(value, actual[index]) ? 0 : Math.abs(value - actual[index]),
  );
  return differences.some(Number.isNaN) ? Infinity : Math.max(0, ...differences);
}
