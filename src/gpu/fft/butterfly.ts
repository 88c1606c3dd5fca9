import { findMiddleDivisor } from './lengths';

/** Straight-line WGSL on `vec2f` values, each named once so that all stay in registers. */
export class Statements {
  private readonly lines: string[] = [];

  /** Names the value of an expression. */
  let(expression: string): string {
    const name = `v${this.lines.length}`;
    this.lines.push(`let ${name} = ${expression};`);
    return name;
  }

  add(statement: string): void {
    this.lines.push(statement);
  }

  toString(): string {
    return this.lines.join('\n      ');
  }
}

const formatLiteral = (value: number) => `${Math.fround(value).toExponential(8)}f`;
const multiplyByMinusI = (value: string) => `vec2f(${value}.y, -${value}.x)`;

/** Emits the forward DFT of a few named values, and returns the names of its bins. */
export function emitButterfly(code: Statements, values: readonly string[]): string[] {
  const length = values.length;
  if (length === 1) return [...values];
  if (length === 2) return ['+', '-'].map((sign) => code.let(values.join(` ${sign} `)));
  const columns = findMiddleDivisor(length);
  if (columns === 1) return emitPrimeButterfly(code, values);
  const rows = length / columns;
  const byColumn = Array.from({ length: columns }, (_, column) =>
    emitButterfly(
      code,
      values.filter((_value, index) => index % columns === column),
    ).map((value, row) => emitRotation(code, value, (row * column) / length)),
  );
  const byRow = Array.from({ length: rows }, (_, row) =>
    emitButterfly(
      code,
      byColumn.map((column) => column[row]),
    ),
  );
  return values.map((_, bin) => byRow[bin % rows][Math.floor(bin / rows)]);
}

function emitRotation(code: Statements, value: string, turns: number): string {
  if (turns === 0) return value;
  if (turns === 0.25) return code.let(multiplyByMinusI(value));
  const angle = 2 * Math.PI * turns;
  return code.let(
    `${value} * ${formatLiteral(Math.cos(angle))} + ${multiplyByMinusI(value)} * ${formatLiteral(Math.sin(angle))}`,
  );
}

/** Mirrored inputs share their cosine and mirrored bins their sums, which saves three quarters. */
function emitPrimeButterfly(code: Statements, values: readonly string[]): string[] {
  const length = values.length;
  const half = Array.from({ length: (length - 1) / 2 }, (_, index) => index + 1);
  const sums = half.map((index) => code.let(`${values[index]} + ${values[length - index]}`));
  const differences = half.map((index) => code.let(`${values[index]} - ${values[length - index]}`));
  const bins = [code.let([values[0], ...sums].join(' + '))];
  for (const bin of half) {
    const formatWeightedSum = (terms: string[], evaluateWave: (angle: number) => number) =>
      terms
        .map(
          (term, index) =>
            `${term} * ${formatLiteral(evaluateWave((2 * Math.PI * bin * half[index]) / length))}`,
        )
        .join(' + ');
    const even = code.let(`${values[0]} + ${formatWeightedSum(sums, Math.cos)}`);
    const odd = code.let(formatWeightedSum(differences, Math.sin));
    bins[bin] = code.let(`${even} + ${multiplyByMinusI(odd)}`);
    bins[length - bin] = code.let(`${even} - ${multiplyByMinusI(odd)}`);
  }
  return bins;
}
