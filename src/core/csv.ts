// Reads CSV as spreadsheets save it. Errors name the file and line.

import Papa from 'papaparse';
import { parsePossibleValues, createNumberParser } from './csv-numbers';
import { InputError } from './errors';
import { formatCount } from './format';

export const MAX_CSV_CHARACTERS = 20_000_000;
export const MAX_CSV_ROWS = 250_000;
/** A spreadsheet's dimensions. It may save all of its blank rows. */
const [MAX_CSV_LINES, MAX_COLUMNS] = [2 ** 20 + 1, 2 ** 14];
const MAX_HEADING_LENGTH = 100;
const SUMMARY_LABEL = /^((grand |sub-?)?totals?|sum|average|mean|median):?$/i;
const DELIMITERS = [',', ';', '\t', '|'];
/** Titles and comments may stand above the header. */
const LINES_SEARCHED_FOR_HEADER = 50;

export interface CsvUnit {
  readonly name: string;
  /** Matches the text that a heading may have in brackets. */
  readonly pattern: RegExp;
}

export interface CsvLayout<Column extends string> {
  /** The headings that name each column: lower case, without spaces, punctuation or units. */
  readonly headings: Readonly<Record<Column, readonly string[]>>;
  /** A heading that states another unit is an error. */
  readonly units?: Readonly<Partial<Record<NoInfer<Column>, CsvUnit>>>;
  /** Sets of columns, any one of which makes the file usable. They hold numbers. */
  readonly required: readonly (readonly NoInfer<Column>[])[];
}

interface CsvRow<Column extends string> {
  readonly line: number;
  /** Empty if the file lacks the column. */
  text(column: Column): string;
  number(column: Column): number;
}

interface CsvTable<Column extends string> {
  /** The first of the required sets that the file has. */
  readonly columns: readonly Column[];
  readonly rows: readonly CsvRow<Column>[];
}

interface Header<Column extends string> {
  readonly delimiter: string;
  /** The index of the header among all records, blank ones included. */
  readonly recordIndex: number;
  readonly columns: readonly Column[];
  /** The indices of the cells that name each column, the preferred one first. */
  readonly matches: Readonly<Record<Column, readonly number[]>>;
}

interface CsvRecord {
  readonly index: number;
  readonly line: number;
  readonly cells: readonly string[];
}

function normalizeHeading(cell: string): string {
  if (cell.length > MAX_HEADING_LENGTH) return '';
  return cell.toLowerCase().replaceAll(/\(.*\)|\[.*\]|[^a-z0-9]/g, '');
}

/** Whether the text in the heading's brackets, if any, is `unit`. */
function hasUnit(heading: string, unit?: CsvUnit): boolean {
  const annotations = heading.matchAll(/[([]([^)\]]*)[)\]]/g);
  return !unit || annotations.every(([, text]) => unit.pattern.test(text.trim()));
}

function findHeader<Column extends string>(
  text: string,
  layout: CsvLayout<Column>,
): Header<Column> | undefined {
  for (const delimiter of DELIMITERS) {
    const { data } = Papa.parse<string[]>(text, {
      delimiter,
      newline: '\n',
      fastMode: false,
      preview: LINES_SEARCHED_FOR_HEADER,
    });
    for (const [recordIndex, cells] of data.entries()) {
      const headings = cells.slice(0, MAX_COLUMNS).map(normalizeHeading);
      const matches = {} as Record<Column, number[]>;
      for (const column of Object.keys(layout.headings) as Column[]) {
        const indices = layout.headings[column].flatMap((name) =>
          headings.flatMap((heading, index) => (heading === name ? [index] : [])),
        );
        const withUnit = indices.filter((index) => hasUnit(cells[index], layout.units?.[column]));
        matches[column] = withUnit.length > 0 ? withUnit : indices;
      }
      const columns = layout.required.find((set) => set.every((key) => matches[key].length > 0));
      if (columns) return { delimiter, recordIndex, columns, matches };
    }
  }
  return undefined;
}

/** The records that are not blank, with trimmed cells. A quoted cell may span several lines. */
function parseRecords(fileName: string, text: string, delimiter: string): CsvRecord[] {
  const records: CsvRecord[] = [];
  let [index, line] = [0, 1];
  Papa.parse<string[]>(text, {
    delimiter,
    newline: '\n',
    fastMode: false,
    step({ data, errors: [error] }) {
      if (error) {
        throw new InputError(
          error.code === 'MissingQuotes'
            ? `${fileName}, line ${line}: a quotation mark is never closed. Close or remove it.`
            : `${fileName}, line ${line}: text follows a closing quotation mark. ` +
                'Quote the whole value and double the quotation marks inside it, or remove them.',
        );
      }
      const cells = data.map((cell) => cell.trim());
      if (cells.some(Boolean)) records.push({ index, line, cells });
      if (records.length > MAX_CSV_ROWS + LINES_SEARCHED_FOR_HEADER || line > MAX_CSV_LINES)
        throw createRowLimitError(fileName);
      index++;
      line++;
      for (const cell of data) if (cell.includes('\n')) line += cell.split('\n').length - 1;
    },
  });
  return records;
}

function createRowLimitError(fileName: string): InputError {
  return new InputError(
    `${fileName} is over the limit of ${formatCount(MAX_CSV_ROWS)} rows for a CSV file. Use fewer rows.`,
  );
}

function validateHeader<Column extends string>(
  location: string,
  cells: readonly string[],
  { columns, matches }: Header<Column>,
  { units }: CsvLayout<Column>,
): void {
  for (const column of columns) {
    const [heading, ...others] = matches[column].map((index) => cells[index]);
    const unit = units?.[column];
    if (!hasUnit(heading, unit)) {
      throw new InputError(
        `${location}: the column "${heading}" must be in ${unit?.name}. Convert its values, and remove the brackets from its heading.`,
      );
    }
    if (others.some((other) => normalizeHeading(other) === normalizeHeading(heading)))
      throw new InputError(`${location}: two columns are headed "${heading}". Rename one of them.`);
  }
}

/** The data records. Throws for a record that could be either data or something else. */
function selectDataRecords(
  fileName: string,
  records: readonly CsvRecord[],
  header: CsvRecord,
  numberIndices: readonly number[],
): CsvRecord[] {
  const createError = ({ line }: CsvRecord, message: string) =>
    new InputError(`${fileName}, line ${line} ${message}`);
  const hasNumbers = ({ cells }: CsvRecord) =>
    numberIndices.every((index) => parsePossibleValues(cells[index] ?? '').length > 0);
  const body = records.filter((record) => {
    const { cells, index } = record;
    if (index === header.index) return false;
    // `#12` may be a name.
    if (cells[0].startsWith('#') && (index < header.index || !hasNumbers(record))) return false;
    if (index < header.index) {
      if (!hasNumbers(record)) return false;
      throw createError(record, `has values above the header (line ${header.line}). Move it down.`);
    }
    if (/^#\s/.test(cells[0]))
      throw createError(record, 'may be a comment or a row. Delete the line or its "#".');
    if (cells.findLastIndex(Boolean) >= header.cells.length) {
      throw createError(
        record,
        `has more values than the header's ${header.cells.length} columns. ` +
          'Put values that hold the separator in quotation marks.',
      );
    }
    const label = cells.find(Boolean) ?? '';
    if (SUMMARY_LABEL.test(label))
      throw createError(record, `is a summary row ("${label}"). Delete it, or rename it.`);
    return true;
  });
  if (body.length === 0)
    throw new InputError(`${fileName} has no rows under its header. Add some.`);
  if (body.length > MAX_CSV_ROWS) throw createRowLimitError(fileName);
  return body;
}

/** Reads a table as spreadsheets save it. Columns are found by heading, in any order. */
export function readCsv<Column extends string>(
  fileName: string,
  content: string,
  layout: CsvLayout<Column>,
): CsvTable<Column> {
  if (content.length > MAX_CSV_CHARACTERS) {
    throw new InputError(
      `${fileName} is over the limit of ${MAX_CSV_CHARACTERS / 1e6} MB for a CSV file. Use fewer rows.`,
    );
  }
  const text = content.replaceAll(/\r\n?/g, '\n');
  const header = findHeader(text, layout);
  if (!header) {
    const expected = layout.required.map((set) => `"${set.join(', ')}"`).join(' or ');
    throw new InputError(
      `${fileName} has no header line with the columns ${expected}. Add one, and save the file as CSV (UTF-8).`,
    );
  }
  const { delimiter, columns, matches } = header;
  const records = parseRecords(fileName, text, delimiter);
  const headerRecord = records.find(({ index }) => index === header.recordIndex)!;
  validateHeader(`${fileName}, line ${headerRecord.line}`, headerRecord.cells, header, layout);
  const numberIndices = columns.map((column) => matches[column][0]);
  const body = selectDataRecords(fileName, records, headerRecord, numberIndices);

  const readNumber = createNumberParser(
    body.flatMap(({ cells }) => numberIndices.map((index) => cells[index] ?? '')),
    delimiter,
  );
  const rows = body.map(({ cells, line }): CsvRow<Column> => {
    const getText = (column: Column) => cells[matches[column][0]] ?? '';
    return {
      line,
      text: getText,
      number: (column) => readNumber(getText(column), `${fileName}, line ${line}: ${column}`),
    };
  });
  return { columns, rows };
}
