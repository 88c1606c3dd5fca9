// Encodes CSV straight into bytes: a string for each number would take most of an export's time.

import Papa from 'papaparse';

export type CsvValue = string | number;

const TYPICAL_FIELD_BYTES = 11;
/** The longest form of a number, with its separator. */
const MAX_NUMBER_BYTES = 32;
const encoder = new TextEncoder();
const [LINE_FEED, COMMA, MINUS, POINT, ZERO] = encoder.encode('\n,-.0');
const NEGATIVE_EXPONENTS = Array.from({ length: 39 }, (_, index) => encoder.encode(`e-${index},`));

function encodeField(text: string): Uint8Array {
  if (/^\w[\w-]*$|^$/.test(text)) return encoder.encode(`${text},`);
  // A spreadsheet would run text that starts like a formula.
  const options = { quotes: true, escapeFormulae: /^\s*[=+\-@]|^[\t\r]/ };
  return encoder.encode(`${Papa.unparse([[text]], options)},`);
}

/** The digits of 0 to 9999, four bytes each, as little-endian words. */
const DIGIT_GROUPS = Int32Array.from({ length: 10_000 }, (_, value) =>
  [1000, 100, 10, 1].reduce(
    (word, unit, index) => word | ((ZERO + (Math.floor(value / unit) % 10)) << (8 * index)),
    0,
  ),
);

const ZEROS = DIGIT_GROUPS[0];
const POWERS_OF_TEN = Float64Array.from({ length: 101 }, (_, index) => Number(`1e${index - 50}`));
const getPowerOfTen = (exponent: number) => POWERS_OF_TEN[exponent + 50];
const float32 = new Float32Array(1);
const float32Bits = new Int32Array(float32.buffer);

/** The floor of the decimal logarithm, within float32's normal range. */
function computeExponent(magnitude: number): number {
  float32[0] = magnitude;
  // 1233 / 4096 approximates the decimal logarithm of 2.
  const estimate = ((((float32Bits[0] >> 23) & 0xff) - 127) * 1233) >> 12;
  return estimate + Number(magnitude >= getPowerOfTen(estimate + 1));
}

/** UTF-8 CSV, in which text stays text. A number that is not finite is an empty field. */
export class CsvEncoder {
  readonly #encodedFields = new Map<string, Uint8Array>();
  #view: DataView<ArrayBuffer>;
  #capacity: number;
  #offset = 0;

  /** With an estimate of `fieldCount`, a large table is seldom copied to make room. */
  constructor(fieldCount = 0) {
    this.#capacity = fieldCount * TYPICAL_FIELD_BYTES;
    this.#view = new DataView(new ArrayBuffer(this.#capacity));
  }

  #grow(byteCount: number): void {
    this.#capacity = Math.ceil(1.5 * (this.#offset + byteCount));
    this.#view = new DataView(this.#view.buffer.transfer(this.#capacity));
  }

  #addBytes(bytes: Uint8Array): void {
    if (this.#offset + bytes.length > this.#capacity) this.#grow(bytes.length);
    for (let index = 0; index < bytes.length; index++)
      this.#view.setUint8(this.#offset++, bytes[index]);
  }

  /**
   * Adds `whole`, a point, `zeroCount` zeros and the eight digits of `fraction`, less leading and
   * trailing zeros. Both have at most eight digits, so V8 passes them without allocating.
   */
  #addDigits(signLength: number, whole: number, zeroCount: number, fraction: number): void {
    if (this.#offset + MAX_NUMBER_BYTES > this.#capacity) this.#grow(MAX_NUMBER_BYTES);
    const view = this.#view;
    view.setUint8(this.#offset, MINUS);
    let offset = this.#offset + signLength;
    const leading = DIGIT_GROUPS[whole < 10_000 ? whole : (whole / 10_000) | 0];
    // The highest byte is kept even if it is a zero.
    const difference = (leading ^ ZEROS) | (1 << 24);
    const skippedBits = (31 - Math.clz32(difference & -difference)) & 24;
    view.setInt32(offset, leading >> skippedBits, true);
    offset += 4 - (skippedBits >> 3);
    if (whole >= 10_000) {
      view.setInt32(offset, DIGIT_GROUPS[whole % 10_000], true);
      offset += 4;
    }
    if (fraction !== 0) {
      const high = (fraction / 10_000) | 0;
      const low = fraction - 10_000 * high;
      view.setUint8(offset, POINT);
      view.setInt32(offset + 1, ZEROS, true);
      offset += 1 + zeroCount;
      view.setInt32(offset, DIGIT_GROUPS[high], true);
      view.setInt32(offset + 4, DIGIT_GROUPS[low], true);
      offset += (low === 0 ? 4 : 8) - (Math.clz32(DIGIT_GROUPS[low || high] ^ ZEROS) >> 3);
    }
    view.setUint8(offset, COMMA);
    this.#offset = offset + 1;
  }

  /** Rounds to `decimalCount` decimals, from 0 to 8. */
  addFixed(value: number, decimalCount: number): void {
    const scale = getPowerOfTen(decimalCount);
    const scaled = Math.floor(Math.abs(value) * scale + 0.5);
    if (!(scaled < 1e8 * scale)) return this.add((Math.sign(value) * scaled) / scale);
    const whole = (scaled / scale) | 0;
    const fraction = ((scaled - whole * scale) * getPowerOfTen(8 - decimalCount)) | 0;
    this.#addDigits(Number(value < 0) & Number(scaled > 0), whole, 0, fraction);
  }

  /** Rounds to the seven significant digits of a float32. */
  addFloat32(value: number): void {
    const magnitude = Math.abs(value);
    const exponent = computeExponent(magnitude);
    if (exponent >= -2 && exponent <= 6) return this.addFixed(value, 6 - exponent);
    if (exponent < -6 || exponent > 6) return this.#addScientific(value, exponent);
    // The first of the eight digits is a zero, unless rounding carries into it.
    const digits = (magnitude * getPowerOfTen(6 - exponent) + 0.5) | 0;
    this.#addDigits(Number(value < 0), 0, -2 - exponent, digits);
  }

  #addScientific(value: number, exponent: number): void {
    if (value === 0) return this.#addDigits(0, 0, 0, 0);
    if (!Number.isFinite(value)) return this.add('');
    if (exponent < -37 || exponent > 0) return this.add(Number(value.toPrecision(7)));
    this.addFixed(value * getPowerOfTen(-exponent), 6);
    // The exponent replaces the separator.
    this.#offset--;
    this.#addBytes(NEGATIVE_EXPONENTS[-exponent]);
  }

  add(value: CsvValue): void {
    if (typeof value === 'number' && Number.isFinite(value))
      return this.#addBytes(encoder.encode(`${value},`));
    const text = typeof value === 'number' ? '' : value;
    this.#addBytes(this.#encodedFields.getOrInsertComputed(text, encodeField));
  }

  /** A row has at least one field. */
  endRow(): void {
    this.#view.setUint8(this.#offset - 1, LINE_FEED);
  }

  addRow(values: readonly CsvValue[]): void {
    for (const value of values) this.add(value);
    this.endRow();
  }

  finish(): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.#view.buffer, 0, this.#offset);
  }
}

export function writeCsv(
  header: readonly string[],
  rows: Iterable<readonly CsvValue[]>,
): Uint8Array<ArrayBuffer> {
  const csv = new CsvEncoder();
  for (const row of [header, ...rows]) csv.addRow(row);
  return csv.finish();
}
