import type { ColourTableName } from './app-state';
import crameri from './crameri.json' with { type: 'json' };
import type { Plane } from '../../core/plane';
import { QUALITY_FLAG_NAMES, type QualityFlagName } from '../../model/quality-flags';

export const TABLE_LENGTH = 256;

type Rgb = readonly [number, number, number];

export function createColourTable(getColour: (index: number) => Rgb): Uint8Array {
  const table = new Uint8Array(4 * TABLE_LENGTH);
  for (let index = 0; index < TABLE_LENGTH; index++) {
    table.set([...getColour(index), 255], 4 * index);
  }
  return table;
}

export function parseHex(hex: string): Rgb {
  const value = Number.parseInt(hex, 16);
  return [value >> 16, (value >> 8) & 255, value & 255];
}

function parseColourTable(hex: string): Uint8Array {
  return createColourTable((index) => parseHex(hex.slice(6 * index, 6 * index + 6)));
}

/** RGBA bytes from the lowest value to the highest. `vik` and `roma` diverge. */
export const COLOUR_TABLES: Record<ColourTableName, Uint8Array> = {
  vik: parseColourTable(crameri.vik),
  roma: parseColourTable(crameri.roma),
  batlow: parseColourTable(crameri.batlow),
  lipari: parseColourTable(crameri.lipari),
  grey: createColourTable((index) => [index, index, index]),
  cyclic: parseColourTable(crameri.romaO),
};

/** An interval of values. `min` is less than `max`, and positive if `isLog`. */
export interface Domain {
  readonly min: number;
  readonly max: number;
  readonly isLog?: boolean;
}

export interface ColourScale extends Domain {
  readonly table: ColourTableName;
}

/** 0 at `min` and 1 at `max`, not clamped. The map's shader does the same. */
export function normalizeValue({ min, max, isLog }: Domain, value: number): number {
  return isLog
    ? Math.log(Math.max(value, 0) / min) / Math.log(max / min)
    : (value - min) / (max - min);
}

export function denormalizeValue({ min, max, isLog }: Domain, fraction: number): number {
  return isLog ? min * (max / min) ** fraction : min + fraction * (max - min);
}

function getTableOffset(fraction: number): number {
  return 4 * Math.max(0, Math.min(TABLE_LENGTH - 1, Math.floor(fraction * TABLE_LENGTH)));
}

export function getRgb(table: ColourTableName, fraction: number): Rgb {
  const [red, green, blue] = COLOUR_TABLES[table].subarray(getTableOffset(fraction));
  return [red, green, blue];
}

export function getCssColour(table: ColourTableName, fraction: number): string {
  return `rgb(${getRgb(table, fraction).join(' ')})`;
}

/** One pixel per value. NaN is transparent. */
export function colourizePlane({ width, height, values }: Plane, scale: ColourScale): ImageData {
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  const colours = new Uint32Array(COLOUR_TABLES[scale.table].buffer);
  for (let index = 0; index < pixels.length; index++) {
    if (Number.isNaN(values[index])) continue;
    pixels[index] = colours[getTableOffset(normalizeValue(scale, values[index])) / 4];
  }
  return image;
}

/** The largest of 1, 2 or 5 times a power of ten that does not exceed `limit`. */
export function floorToNiceStep(limit: number): number {
  const decade = 10 ** Math.floor(Math.log10(limit));
  return decade * ([5, 2].find((factor) => factor * decade <= limit) ?? 1);
}

export function listMultiples(min: number, max: number, step: number): number[] {
  const first = Math.ceil(min / step);
  const length = Math.floor(max / step) - first + 1;
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

/** Rounds `value` to three significant digits of the domain's span. */
export function roundInDomain({ min, max, isLog }: Domain, value: number): number {
  const span = isLog ? Math.min(value, max - min) : max - min;
  const digits = Math.floor(Math.log10(Math.abs(value))) - Math.floor(Math.log10(span)) + 3;
  return digits >= 1 ? Number(value.toPrecision(Math.min(digits, 15))) : 0;
}

export function formatInDomain(domain: Domain, value: number): string {
  const rounded = roundInDomain(domain, value);
  return (Math.abs(rounded) >= 1e7 ? rounded.toExponential() : String(rounded)).replace('-', '−');
}

export interface Tick {
  readonly fraction: number;
  readonly text: string;
}

const CHARACTER_PX = 6.5;

/** Ticks at both ends, and at as many round values between them as fit in `lengthPx`. */
export function computeColourBarTicks(domain: Domain, lengthPx: number): Tick[] {
  const { min, max, isLog } = domain;
  const createTick = (value: number): Tick => ({
    fraction: normalizeValue(domain, value),
    text: formatInDomain(domain, value),
  });
  const [first, last] = [createTick(min), createTick(max)];
  const measureLabels = (ticks: readonly Tick[]) =>
    (CHARACTER_PX * Math.max(...[first, last, ...ticks].map(({ text }) => text.length))) / lengthPx;
  const computeGap = (label: number) => label + 8 / lengthPx;
  const listValues = (label: number) =>
    isLog
      ? listMultiples(Math.log10(min) - 1, Math.log10(max), 1)
          .flatMap((power) => [1, 2, 5].map((factor) => factor * 10 ** power))
          .filter((value) => value > min && value < max)
      : listMultiples(min, max, floorToNiceStep(2.5 * computeGap(label) * (max - min)));
  // Round ends, such as 0 and 2, are shorter than the values between them.
  const label = measureLabels(listValues(measureLabels([])).map(createTick));
  const gap = computeGap(label);
  const ticks = [first];
  // End labels lie wholly inside the bar, so their neighbours keep half a label more away.
  let lastFraction = label / 2;
  for (const tick of listValues(label).map(createTick)) {
    if (tick.fraction < lastFraction + gap || tick.fraction > 1 - gap - label / 2) continue;
    ticks.push(tick);
    lastFraction = tick.fraction;
  }
  return [...ticks, last];
}

/** Mostly Paul Tol's muted set, whose colours stay apart for colour-blind readers. */
export const FLAG_COLOURS: Record<QualityFlagName, string> = {
  ok: '#44aa99',
  'no-data': '#dddddd',
  outside: '#777777',
  edge: '#ee7733',
  weak: '#cc6677',
  ambiguous: '#ee3377',
  mixed: '#0077bb',
  masked: '#332288',
  layover: '#ffee99',
  shadow: '#222222',
  'no-terrain': '#996644',
  'low-snr': '#ddcc77',
  'low-peak': '#999933',
  'high-sigma': '#aa4499',
  outlier: '#882255',
  excluded: '#5544bb',
  filled: '#88ccee',
  inconsistent: '#cc3311',
};

export const FLAG_COLOUR_TABLE = createColourTable((flag) =>
  parseHex(FLAG_COLOURS[QUALITY_FLAG_NAMES[flag] ?? 'outside'].slice(1)),
);
