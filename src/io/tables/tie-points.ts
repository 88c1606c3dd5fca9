import { readCsv, type CsvUnit } from '../../core/csv';
import { InputError } from '../../core/errors';
import { PARAM_TABLE } from '../../model/parameter-table';
import type { GrossSource } from '../../model/gross-source';

export const PIXEL_HEADINGS = {
  row: ['row', 'line', 'rows', 'rowpx'],
  column: ['column', 'col', 'sample', 'pixel', 'columns', 'columnpx'],
} as const;

const PIXEL_UNIT: CsvUnit = {
  name: 'pixels',
  pattern: /^(in )?(px|pix|pixels?|lines?|samples?|rows?|col(umn)?s?|index|0-based|[xy-])?$/i,
};
export const PIXEL_UNITS = {
  row: PIXEL_UNIT,
  column: PIXEL_UNIT,
  azimuth: PIXEL_UNIT,
  range: PIXEL_UNIT,
};

const listOffsetHeadings = (...names: string[]) =>
  names.flatMap((name) => [`${name}offsetpx`, `${name}offset`, `${name}px`, name, `d${name}`]);

const TIE_POINT_LAYOUT = {
  headings: {
    ...PIXEL_HEADINGS,
    azimuth: listOffsetHeadings('azimuth', 'az'),
    range: listOffsetHeadings('range', 'rg'),
  },
  units: PIXEL_UNITS,
  required: [['row', 'column', 'azimuth', 'range']],
} as const;

/** Reads offsets at the nodes of a rectilinear grid, evenly spaced or not, in any order. */
export function readTiePoints(name: string, text: string): GrossSource {
  const points = readCsv(name, text, TIE_POINT_LAYOUT).rows.map((row) => ({
    line: row.line,
    row: row.number('row'),
    column: row.number('column'),
    azimuth: row.number('azimuth'),
    range: row.number('range'),
  }));
  const byPosition = new Map<string, (typeof points)[number]>();
  for (const point of points) {
    const { max } = PARAM_TABLE.grossOffset;
    if (Math.max(Math.abs(point.azimuth), Math.abs(point.range)) > max) {
      throw new InputError(`${name}, line ${point.line}: offsets must be within ±${max} px.`);
    }
    const position = `row ${point.row}, column ${point.column}`;
    const duplicate = byPosition.get(position);
    if (duplicate && (duplicate.azimuth !== point.azimuth || duplicate.range !== point.range)) {
      throw new InputError(
        `${name}, lines ${duplicate.line} and ${point.line} give different offsets for ${position}. Keep one of them.`,
      );
    }
    byPosition.set(position, point);
  }
  const [rows, columns] = (['row', 'column'] as const).map((key) =>
    [...new Set(points.map((point) => point[key]))].sort((a, b) => a - b),
  );
  const nodes = rows.flatMap((row) =>
    columns.map((column) => {
      const position = `row ${row}, column ${column}`;
      const point = byPosition.get(position);
      if (point) return point;
      throw new InputError(
        `${name} has no tie point at ${position}. Tie points must form a grid, which may be uneven: ` +
          `give one for each of its ${rows.length} rows at each of its ${columns.length} columns.`,
      );
    }),
  );
  const azimuth = Float32Array.from(nodes, (node) => node.azimuth);
  const range = Float32Array.from(nodes, (node) => node.range);
  return { kind: 'tie-points', name, grid: { rows, columns, azimuth, range } };
}
