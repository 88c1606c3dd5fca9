import { findFastLength, hasRadices, findMiddleDivisor } from './lengths';
import {
  fitsWorkgroup,
  planLinePass,
  type Lines,
  type Pass,
  type WorkgroupLimits,
} from './line-pass';
import {
  mapRead,
  mapWrite,
  createReadPort,
  limitPort,
  wrapPort,
  createWritePort,
  type Port,
} from './ports';
import {
  createComplexTable,
  computeGains,
  computePhasor,
  createTwiddleTable,
  type Complex,
} from './tables';

/** Transforms and convolutions of lines of any length, as few passes as the length allows. */

export interface Convolution extends Lines {
  /** One filter for each equal part of an item's lines: its response at a lag of either sign. */
  readonly responses: readonly ((lag: number) => Complex)[];
  /** Set where the responses repeat with the lines' length, which avoids the padding. */
  readonly isPeriodic?: boolean;
}

/** Scratch that holds every line of an item in full. */
export function createScratchLines(name: string, lines: number, length: number) {
  const strides = { item: lines * length, line: length, index: 1 };
  const buffer = { name, strides, own: strides.item * 2 * Float32Array.BYTES_PER_ELEMENT };
  return { read: createReadPort(buffer), write: createWritePort(buffer) };
}

export function planForwardLines(request: Lines, limits: WorkgroupLimits): Pass[] {
  if (!hasRadices(request.length)) return planBluestein(request, limits);
  return fitsWorkgroup(request.length, limits)
    ? [planLinePass(request, limits)]
    : planTwoStep(request, limits);
}

/** Unscaled. */
export function planInverseLines(request: Lines, limits: WorkgroupLimits): Pass[] {
  const read = mapRead(request.read, 'conjugate(value)');
  return planForwardLines(
    { ...request, read, write: mapWrite(request.write, 'conjugate(value)') },
    limits,
  );
}

export function convolveLines(request: Convolution, limits: WorkgroupLimits): Pass[] {
  const { lines, responses } = request;
  const length =
    request.isPeriodic && hasRadices(request.length)
      ? request.length
      : findFastLength(2 * request.length - 1);
  const gains = createComplexTable(
    'gains',
    responses.flatMap((response) =>
      computeGains(
        Array.from({ length }, (_, index) =>
          response(index < request.length ? index : index - length),
        ),
      ),
    ),
  );
  const gainOfBin = `gains[line / ${lines / responses.length}u * ${length}u + index]`;
  const limitIfPadded = (port: Port) =>
    length > request.length ? limitPort(request.length, port) : port;
  const padded = {
    ...request,
    length,
    read: limitIfPadded(request.read),
    write: limitIfPadded(request.write),
  };
  if (fitsWorkgroup(length, limits)) {
    return [planLinePass(padded, limits, { code: `value = ${gainOfBin};`, bindings: [gains] })];
  }
  const spectra = createScratchLines('filtered', lines, length);
  const write = mapWrite(spectra.write, `multiplyComplex(value, ${gainOfBin})`, gains);
  return [
    ...planForwardLines({ ...padded, write }, limits),
    ...planInverseLines({ ...padded, read: spectra.read }, limits),
  ];
}

/** Bluestein's algorithm: a DFT is a convolution with a chirp, between two products with it. */
function planBluestein(request: Lines, limits: WorkgroupLimits): Pass[] {
  const period = 2 * request.length;
  const computeTurns = (index: number) => ((index * index) % period) / period;
  const chirp = createComplexTable(
    'chirp',
    Array.from({ length: request.length }, (_, index) => computePhasor(-computeTurns(index))),
  );
  const product = 'multiplyComplex(value, chirp[index])';
  const read = mapRead(request.read, product, chirp);
  const write = mapWrite(request.write, product, chirp);
  return convolveLines(
    { ...request, read, write, responses: [(lag) => computePhasor(computeTurns(lag))] },
    limits,
  );
}

/** A line too long for workgroup memory is a table: its columns are transformed, then its rows. */
function planTwoStep(request: Lines, limits: WorkgroupLimits): Pass[] {
  const { length, lines, read, write } = request;
  const rows = findMiddleDivisor(length);
  const columns = length / rows;
  const table = createScratchLines('halfway', lines, length);
  const interleavePort = (port: Port, filterCount: number): Port => ({
    ...wrapPort(
      port,
      (inner) =>
        `let index = index * ${filterCount}u + line % ${filterCount}u; let line = line / ${filterCount}u; ${inner}`,
    ),
    isColumn: true,
  });
  const twiddled = mapWrite(
    interleavePort(table.write, columns),
    `multiplyComplex(value, turns[index * (line % ${columns}u)])`,
    createTwiddleTable('turns', length),
  );
  const byRow = wrapPort(
    table.read,
    (inner) =>
      `let index = line % ${rows}u * ${columns}u + index; let line = line / ${rows}u; ${inner}`,
  );
  return [
    { length: rows, lines: lines * columns, read: interleavePort(read, columns), write: twiddled },
    { length: columns, lines: lines * rows, read: byRow, write: interleavePort(write, rows) },
  ].map((step) => planLinePass({ ...request, ...step }, limits));
}
