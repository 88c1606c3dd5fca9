/** Complex values in float64 as (real, imaginary) pairs, row by row. */
export interface ComplexGrid {
  readonly height: number;
  readonly width: number;
  readonly values: Float64Array;
}

export function createComplexGrid(
  height: number,
  width: number,
  getValue: (row: number, column: number) => readonly [number, number],
): ComplexGrid {
  const values = new Float64Array(2 * height * width);
  for (let cell = 0; cell < height * width; cell++) {
    values.set(getValue(Math.floor(cell / width), cell % width), 2 * cell);
  }
  return { height, width, values };
}

/** Zero beyond the grid. */
export function getCell(grid: ComplexGrid, row: number, column: number): [number, number] {
  if (row < 0 || column < 0 || row >= grid.height || column >= grid.width) return [0, 0];
  const offset = 2 * (row * grid.width + column);
  return [grid.values[offset], grid.values[offset + 1]];
}

/** The unscaled DFT of each row, by its definition. `sign` is -1 forward and +1 inverse. */
export function computeRowDft({ height, width, values }: ComplexGrid, sign: number): ComplexGrid {
  const cos = Float64Array.from({ length: width }, (_, k) => Math.cos((2 * Math.PI * k) / width));
  const sin = cos.map((_, k) => sign * Math.sin((2 * Math.PI * k) / width));
  return createComplexGrid(height, width, (row, bin) => {
    let [real, imaginary] = [0, 0];
    for (let column = 0; column < width; column++) {
      const offset = 2 * (row * width + column);
      const turn = (bin * column) % width;
      real += values[offset] * cos[turn] - values[offset + 1] * sin[turn];
      imaginary += values[offset] * sin[turn] + values[offset + 1] * cos[turn];
    }
    return [real, imaginary];
  });
}

function transpose(grid: ComplexGrid): ComplexGrid {
  return createComplexGrid(grid.width, grid.height, (row, column) => getCell(grid, column, row));
}

export function computeDft2d(grid: ComplexGrid, sign: number): ComplexGrid {
  return transpose(computeRowDft(transpose(computeRowDft(grid, sign)), sign));
}

/** Oversampling by zero padding of the spectrum, with the Nyquist bin counted as negative. */
export function oversample(grid: ComplexGrid, factor: number): ComplexGrid {
  const oversampleRows = (source: ComplexGrid) => {
    const { height, width } = source;
    const spectrum = computeRowDft(source, -1);
    const positive = Math.ceil(width / 2);
    const padded = createComplexGrid(height, width * factor, (row, bin) => {
      const from = bin < positive ? bin : bin - (factor - 1) * width;
      const [real, imaginary] = getCell(spectrum, row, from);
      return bin < positive || from >= positive ? [real / width, imaginary / width] : [0, 0];
    });
    return computeRowDft(padded, 1);
  };
  return transpose(oversampleRows(transpose(oversampleRows(grid))));
}
