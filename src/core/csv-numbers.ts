import { InputError } from './errors';

type DecimalMark = '.' | ',';

/** Numbers by their decimal mark; the other mark may group thousands. */
const NUMBER_PATTERNS: Record<DecimalMark, RegExp> = {
  '.': /^[+-]?(?=\.?\d)(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?(e[+-]?\d+)?$/i,
  ',': /^[+-]?(?=,?\d)(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?(e[+-]?\d+)?$/i,
};

/** The fast path for unambiguous cells: no comma, and no point that could group thousands. */
const UNAMBIGUOUS_NUMBER = /^-?\d{1,15}(\.(\d{1,2}|\d{4,20}))?$/;

/** A cell's value parsed with `decimalMark`, or NaN if it does not match. */
function parseNumber(cell: string, decimalMark: DecimalMark): number {
  const text = cell.replace('−', '-').replaceAll(/(?<=\d)[\s'’](?=\d{3}(?!\d))|°$/g, '');
  if (!NUMBER_PATTERNS[decimalMark].test(text)) return NaN;
  return Number(
    decimalMark === '.' ? text.replaceAll(',', '') : text.replaceAll('.', '').replace(',', '.'),
  );
}

/** The numbers that a text may mean, the one with a decimal point first. */
export function parsePossibleValues(text: string): number[] {
  if (UNAMBIGUOUS_NUMBER.test(text)) return [Number(text)];
  const [point, comma] = [parseNumber(text, '.'), parseNumber(text, ',')];
  return (point === comma ? [point] : [point, comma]).filter(Number.isFinite);
}

/** The decimal mark that `cells` determine, or else the one that `delimiter` implies. */
function detectDecimalMark(cells: readonly string[], delimiter: string): DecimalMark | undefined {
  const marked = cells.filter((cell) => /[.,]/.test(cell));
  const hasPoints = marked.some((cell) => Number.isNaN(parseNumber(cell, ',')));
  const hasCommas = marked.some((cell) => Number.isNaN(parseNumber(cell, '.')));
  if (hasPoints && hasCommas) return undefined;
  if (hasPoints || hasCommas) return hasPoints ? '.' : ',';
  if (delimiter === ';') return marked.some((cell) => cell.includes('.')) ? undefined : ',';
  return marked.some((cell) => cell.includes(',')) ? undefined : '.';
}

/** Reads the numbers of one file. "1,234" has two meanings, so all `cells` decide together. */
export function createNumberParser(
  cells: readonly string[],
  delimiter: string,
): (cell: string, subject: string) => number {
  const decimalMark = detectDecimalMark(cells, delimiter);
  return (cell, subject) => {
    const values = parsePossibleValues(cell);
    if (values.length === 1) return values[0];
    if (values.length === 0) {
      const found = cell ? `"${cell.slice(0, 40)}", not a number` : 'empty';
      throw new InputError(`${subject} is ${found}. Type a number there or delete the row.`);
    }
    if (decimalMark) return parseNumber(cell, decimalMark);
    throw new InputError(
      `${subject} is "${cell}", which may mean ${values.join(' or ')}. ` +
        'Save the file with commas between values, decimal points and no thousands separators.',
    );
  };
}
