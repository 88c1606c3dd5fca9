import { InputError } from '../../core/errors';
import { type ByteSource, readStart } from '../sources/byte-source';
import { formatMebibytes } from '../limits';

/** Windows editors mark UTF-16 with two bytes, and XML may declare its encoding. */
function getEncoding(bytes: Uint8Array): string {
  const start = String.fromCharCode(...bytes.subarray(0, 100));
  if (start.startsWith('\xff\xfe')) return 'utf-16le';
  if (start.startsWith('\xfe\xff')) return 'utf-16be';
  return /^<\?xml[^>]*(iso-8859-1|windows-1252)/i.test(start) ? 'latin1' : 'utf-8';
}

export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(getEncoding(bytes)).decode(bytes).replace(/\r\n?/g, '\n');
}

export async function readText(source: ByteSource, limitBytes: number): Promise<string> {
  if (source.size > limitBytes) {
    throw new InputError(
      `${source.name} holds ${formatMebibytes(source.size)}, and such a header may hold at most ` +
        `${formatMebibytes(limitBytes)}. Check that it is the right file.`,
    );
  }
  return decodeText(await readStart(source, limitBytes));
}
