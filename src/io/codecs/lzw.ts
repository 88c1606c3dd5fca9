const CLEAR = 256;
const END = 257;
const FIRST_FREE_CODE = 258;
const TABLE_SIZE = 4096;

/** TIFF's LZW. Every table entry is a range of the output. Returns the number of bytes written. */
export function decodeLzw(input: Uint8Array, output: Uint8Array): number {
  const starts = new Int32Array(TABLE_SIZE);
  const lengths = new Int32Array(TABLE_SIZE);
  let [nextCode, width, bits, bitCount, read, written, previousLength] = [
    FIRST_FREE_CODE,
    9,
    0,
    0,
    0,
    0,
    0,
  ];
  while (written < output.length) {
    for (; bitCount < width; bitCount += 8) {
      if (read === input.length) return written;
      bits = (bits << 8) | input[read++];
    }
    bitCount -= width;
    const code = (bits >>> bitCount) & ((1 << width) - 1);
    if (code === END) break;
    if (code === CLEAR) {
      [nextCode, width, previousLength] = [FIRST_FREE_CODE, 9, 0];
      continue;
    }
    if (previousLength > 0 && nextCode < TABLE_SIZE) {
      starts[nextCode] = written - previousLength;
      lengths[nextCode++] = previousLength + 1;
      if (nextCode + 1 === 1 << width && width < 12) width++;
    }
    if (code >= nextCode) throw new Error('an LZW code is not in the table');
    if (code < CLEAR) {
      output[written++] = code;
      previousLength = 1;
    } else {
      previousLength = lengths[code];
      const end = Math.min(written + previousLength, output.length);
      for (let from = starts[code]; written < end;) output[written++] = output[from++];
    }
  }
  return written;
}

/** Returns the number of bytes written. */
export function decodePackBits(input: Uint8Array, output: Uint8Array): number {
  let written = 0;
  for (let read = 0; read + 1 < input.length && written < output.length;) {
    const code = input[read++];
    if (code < 128) {
      const literal = input.subarray(read, (read += code + 1));
      output.set(literal, written);
      written += literal.length;
    } else if (code > 128) {
      output.fill(input[read++], written, (written += 257 - code));
    }
  }
  return Math.min(written, output.length);
}
