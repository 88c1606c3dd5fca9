// Reads SNAP's metadata tree from a ZNAP store, where it is JSON, in the form that BEAM-DIMAP gives it.

import { z } from 'zod';
import { readJson } from '../headers/json';
import type { XmlElement } from '../headers/xml';
import { type FileSet, findFile } from '../sources/file-set';
import { getBaseName, joinPath } from '../sources/paths';
import { readSnapMetadata } from './dimap';

const METADATA_PATH = 'SNAP/product_metadata.json';
const EPOCH_SECONDS = Date.UTC(2000, 0, 1) / 1000;

const dataSchema = z.object({ type: z.string(), elems: z.unknown() });
const elementSchema = z.object({
  name: z.string(),
  attributes: z.array(z.object({ name: z.string(), data: dataSchema })).default([]),
  get elements() {
    return z.array(elementSchema).optional();
  },
});

/** Bytes are in Base64. A time is days since 2000, seconds and microseconds. */
function formatValue({ type, elems }: z.infer<typeof dataSchema>): string {
  if (typeof elems === 'string')
    return type.endsWith('int8') ? String(atob(elems).charCodeAt(0)) : elems;
  if (!Array.isArray(elems)) return '';
  if (type !== 'utc') return elems.join(' ');
  const [days, seconds, microseconds] = elems.map(Number);
  if (days === 0 && seconds === 0) return '';
  const time = new Date(1000 * (EPOCH_SECONDS + 86_400 * days + seconds));
  return time.toISOString().slice(0, 20) + String(microseconds).padStart(6, '0');
}

function createXmlElement(
  tag: string,
  children: XmlElement[],
  name?: string,
  text = '',
): XmlElement {
  return { tag, attributes: { name }, children, text };
}

function convertElement({
  name,
  attributes,
  elements = [],
}: z.infer<typeof elementSchema>): XmlElement {
  const values = attributes.map((each) =>
    createXmlElement('mdattr', [], each.name, formatValue(each.data)),
  );
  return createXmlElement('mdelem', [...values, ...elements.map(convertElement)], name);
}

export async function readZnapMetadata(files: FileSet, root: string) {
  const path = await findFile(files, joinPath(root, METADATA_PATH));
  if (path === undefined) {
    const unknownSpacingReason = `${getBaseName(root)} lacks ${METADATA_PATH}. Open the complete product.`;
    return { shared: { unknownSpacingReason }, times: [] };
  }
  const groups = await readJson(await files.open(path), z.array(elementSchema));
  const sources = createXmlElement('dataset_sources', [
    createXmlElement('mdelem', groups.map(convertElement)),
  ]);
  return readSnapMetadata(getBaseName(root), createXmlElement('dimap_document', [sources]));
}
