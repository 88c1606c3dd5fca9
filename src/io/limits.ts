const MIB = 1024 * 1024;

/** A file that exceeds one of these is rejected at once. docs/formats.md states them. */
export const READER_LIMITS = {
  textHeaderBytes: 4 * MIB,
  xmlHeaderBytes: 64 * MIB,
  xmlNodes: 3_000_000,
  vrtDepth: 8,
  vrtSources: 4000,
  decodedBlockBytes: 256 * MIB,
  blocks: 4_000_000,
  tiffTagValues: 4_000_000,
  hdf5Structures: 200_000,
  hdf5StructureBytes: 64 * MIB,
  bands: 1024,
  imageSide: 2 ** 24,
  files: 20_000,
} as const;

export function formatMebibytes(bytes: number): string {
  return `${Math.ceil(bytes / MIB)} MiB`;
}
