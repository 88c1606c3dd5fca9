/** A storage buffer that generated code names. The caller supplies it unless `own` is set. */
export interface PortBuffer {
  readonly name: string;
  readonly element: string;
  readonly isWritten?: boolean;
  /** A table's contents, or the bytes of scratch that one item of the batch needs. */
  readonly own?: Float32Array<ArrayBuffer> | number;
}

/**
 * Where a pass gets or puts its values, so that padding, cropping and products need no pass of
 * their own. `code` is WGSL statements with `item`, `line`, `index` (all u32) and `value` (vec2f)
 * in scope: a reader sets `value`, which starts at zero, and a writer stores it.
 */
export interface Port {
  readonly code: string;
  readonly bindings: readonly PortBuffer[];
  /** WGSL files that `code` relies on. */
  readonly libraries?: readonly string[];
  /** Set where neighbouring lines, not neighbouring indices, are adjacent in memory. */
  readonly isColumn?: boolean;
}

/** Steps between values in a buffer, counted in values. */
export interface Strides {
  readonly item: number;
  readonly line: number;
  readonly index: number;
}

export interface StridedBuffer extends Omit<PortBuffer, 'element' | 'isWritten'> {
  readonly strides: Strides;
  readonly isReal?: boolean;
}

function createStrided({ name, own, strides, isReal }: StridedBuffer, isWritten: boolean) {
  return {
    addressCode: `${name}[item * ${strides.item}u + line * ${strides.line}u + index * ${strides.index}u]`,
    bindings: [{ name, own, isWritten, element: isReal ? 'f32' : 'vec2f' }],
    isColumn: strides.line < strides.index,
  };
}

export function createReadPort(buffer: StridedBuffer): Port {
  const { addressCode, ...port } = createStrided(buffer, false);
  return { ...port, code: `value${buffer.isReal ? '.x' : ''} = ${addressCode};` };
}

export function createWritePort(buffer: StridedBuffer): Port {
  const { addressCode, ...port } = createStrided(buffer, true);
  return { ...port, code: `${addressCode} = value${buffer.isReal ? '.x' : ''};` };
}

/** Puts WGSL around a port's code. It may shadow `line`, `index` and a writer's `value`. */
export function wrapPort(
  port: Port,
  wrapCode: (inner: string) => string,
  ...bindings: PortBuffer[]
): Port {
  return {
    ...port,
    code: `{ ${wrapCode(`{ ${port.code} }`)} }`,
    bindings: [...port.bindings, ...bindings],
  };
}

/** Reads zeros, or writes nothing, from `length` on. */
export function limitPort(length: number, port: Port): Port {
  return wrapPort(port, (inner) => `if (index < ${length}u) ${inner}`);
}

/** Reads `expression`, a function of the `value` that `port` gives. */
export function mapRead(port: Port, expression: string, ...bindings: PortBuffer[]): Port {
  return wrapPort(port, (inner) => `${inner} value = ${expression};`, ...bindings);
}

/** Writes `expression`, a function of `value`. */
export function mapWrite(port: Port, expression: string, ...bindings: PortBuffer[]): Port {
  return wrapPort(port, (inner) => `let value = ${expression}; ${inner}`, ...bindings);
}

/** The same memory with lines and indices exchanged. */
export function transposePort(port: Port): Port {
  const swap = 'let swapped = vec2u(index, line); let line = swapped.x; let index = swapped.y;';
  return { ...wrapPort(port, (inner) => `${swap} ${inner}`), isColumn: !port.isColumn };
}
