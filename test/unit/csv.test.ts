import * as fc from 'fast-check';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { MAX_CSV_CHARACTERS, readCsv } from '../../src/core/csv';
import { CsvEncoder, writeCsv } from '../../src/core/csv-encoder';
import { InputError } from '../../src/core/errors';
import { createRandom } from '../../src/core/random';

const LAYOUT = {
  headings: { name: ['name'], row: ['row'], lat: ['latitude', 'lat'] },
  required: [['row', 'lat']],
} as const;

function parseRows(text: string) {
  return readCsv('a.csv', text, LAYOUT).rows.map((row) => [
    row.text('name'),
    row.number('row'),
    row.number('lat'),
  ]);
}

test.each([
  ['clean', 'name,row,lat\nNý A,1200,-52.125\nB,7,0.5\n'],
  ['byte-order mark and CRLF', '\ufeffname,row,lat\r\nNý A,1200,-52.125\r\nB,7,0.5'],
  ['semicolons and decimal commas', 'name;row;lat\nNý A;1200;-52,125\nB;7;0,5\n'],
  ['quoted decimal commas', 'name,row,lat\nNý A,1200,"-52,125"\nB,7,"0,5"\n'],
  ['tabs, spaces and a typeset minus', 'name\t row \tlat\n Ný A \t1 200\t−52.125\nB\t7\t5E-1\n'],
  ['grouped thousands', 'name;row;lat\nNý A;1.200;-52,125\nB;7;0,5\n'],
  [
    'blank rows, a title and comments',
    'sep=;\nMy sites;;\n\nname;row;lat\n;;\nNý A;1200;-52.125\n# B moved\nB;7;.5\n;;\n',
  ],
  [
    'other headings, order and columns',
    'Latitude (°),note,ROW [px],Name,\n-52.125,"x, y",1200,Ný A,\n0.5,,7,B,\n',
  ],
])('reads a file with %s', (_, text) => {
  expect(parseRows(text)).toEqual([
    ['Ný A', 1200, -52.125],
    ['B', 7, 0.5],
  ]);
});

test.each([
  ['1,2\n3,4\n', /a\.csv has no header line with the columns "row, lat"/],
  ['row,lat\n\n', /no rows under its header/],
  ['row,lat\n1,2\n\n3,north\n', /line 4: lat is "north", not a number/],
  ['row,lat\n1,\n', /line 2: lat is empty/],
  ['row,lat\n0x10,1\n', /not a number/],
  ['row,lat\n1,52,125\n', /line 2 has more values/],
  ['row,lat\n"1,200",5\n', /may mean 1200 or 1\.2/],
  ['row,lat\n1,"2\n3,4\n', /quotation mark is never closed/],
])('rejects %j with its location', (text, message) => {
  expect(() => parseRows(text)).toThrow(message);
});

test('rejects a file over the limit', () => {
  expect(() => parseRows('1'.repeat(MAX_CSV_CHARACTERS + 1))).toThrow(/over the limit/);
});

test('returns finite numbers or throws an InputError for any text', async () => {
  const unit = fc.constantFrom('1', '234', ',', ';', '.', '"', '\n', '-', 'e', ' ', '#');
  const isHandled = (body: string) => {
    try {
      return parseRows(`row,lat\n${body}`).every(
        ([, row, lat]) => Number.isFinite(row) && Number.isFinite(lat),
      );
    } catch (error) {
      return error instanceof InputError;
    }
  };
  await fc.assert(
    fc.property(fc.string({ unit }), (body) => {
      expect(isHandled(body)).toBe(true);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('writes text, numbers as numbers and NaN as an empty field', () => {
  const names = ['=1+1', '-2', ' @SUM(A1)', '=A1\n+B1', 'a,"b"', 'ok'];
  const text = new TextDecoder().decode(
    writeCsv(
      ['name', 'x', 'y'],
      names.map((name) => [name, -1.5, NaN]),
    ),
  );
  const rows = Papa.parse<string[]>(text, { skipEmptyLines: true }).data.slice(1);
  expect(rows.map(([name]) => name)).toEqual([
    "'=1+1",
    "'-2",
    "' @SUM(A1)",
    "'=A1\n+B1",
    'a,"b"',
    'ok',
  ]);
  expect(rows[0].slice(1)).toEqual(['-1.5', '']);
});

test('writes every row of a long table', () => {
  const rows = Array.from({ length: 25_000 }, (_, index) => [index]);
  expect(new TextDecoder().decode(writeCsv(['i'], rows))).toBe(`i\n${rows.join('\n')}\n`);
});

function encodeColumn(values: readonly number[], add: (csv: CsvEncoder, value: number) => void) {
  const csv = new CsvEncoder();
  for (const value of values) {
    add(csv, value);
    csv.endRow();
  }
  return new TextDecoder().decode(csv.finish()).split('\n').slice(0, -1);
}

test('writes any float32 to seven significant digits', () => {
  const random = createRandom(1);
  const bits = Uint32Array.from({ length: 100_000 }, () => random() * 2 ** 32);
  const powers = Array.from({ length: 84 }, (_, index) => Math.fround(10 ** (index - 45)));
  const neighbours = [1 - 2 ** -24, 1, 1 + 2 ** -23].flatMap((factor) =>
    powers.map((power) => Math.fround(power * factor)),
  );
  const values = [0, -0, NaN, -Infinity, ...neighbours, ...new Float32Array(bits.buffer)];
  const fields = encodeColumn(values, (csv, value) => csv.addFloat32(value));
  const isExpected = (value: number, field: string) =>
    Number.isFinite(value) ? Number.parseFloat(field) === Number(value.toPrecision(7)) : !field;
  expect(values.filter((value, index) => !isExpected(value, fields[index]))).toEqual([]);
});

test.each([
  [-179.999_999_96, 7, '-180'],
  [-0.0004, 3, '0'],
  [6_800_000.0205, 2, '6800000.02'],
  [10_002.5, 3, '10002.5'],
  [0.000_000_12, 8, '0.00000012'],
  [99_999_999.9, 0, '100000000'],
  [NaN, 3, ''],
])('writes %d to %d decimals as "%s"', (value, decimalCount, expected) => {
  expect(encodeColumn([value], (csv) => csv.addFixed(value, decimalCount))).toEqual([expected]);
});
