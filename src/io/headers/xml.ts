// Parses XML headers and finds elements in them.

import { InputError } from '../../core/errors';
import { READER_LIMITS } from '../limits';
import { createLimitError } from '../errors';
import { type ByteSource, readStart } from '../sources/byte-source';
import { HeaderFields } from './fields';
import { decodeText, readText } from './text';

/** Tag and attribute names are in lower case. */
export interface XmlElement {
  readonly tag: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly children: readonly XmlElement[];
  readonly text: string;
}

interface MutableElement extends XmlElement {
  readonly children: XmlElement[];
  text: string;
}

const TAG_NAME = /[^\s<>/="'!?]+/y;
const ATTRIBUTE = /\s+([^\s<>/="']+)\s*=\s*(?:"([^"]*)"|'([^']*)')/y;
const TAG_END = /\s*\/?>/y;
const ENTITY = /&(?:(amp|lt|gt|quot|apos)|#(\d{1,7})|#x([\da-f]{1,6}));/gi;
const NAMED_ENTITIES: Readonly<Record<string, string>> = {
  amp: '&',
  lt: '<',
  gt: '>',
  quot: '"',
  apos: "'",
};
const MAX_CODE_POINT = 0x10ffff;

export function decodeEntities(text: string): string {
  if (!text.includes('&')) return text;
  return text.replace(ENTITY, (entity, name?: string, decimal?: string, hex?: string) => {
    if (name) return NAMED_ENTITIES[name.toLowerCase()];
    const codePoint = Number(decimal ?? `0x${hex}`);
    return codePoint <= MAX_CODE_POINT ? String.fromCodePoint(codePoint) : entity;
  });
}

/**
 * Returns the root element, in one pass and without recursion. fast-xml-parser 5.12 took 55 s and
 * 2.1 GB for a header of 64 MiB. Entity definitions are rejected, so nothing is expanded or fetched.
 */
export function parseXml(fileName: string, text: string): XmlElement {
  const document: MutableElement = { tag: '', attributes: {}, children: [], text: '' };
  const stack = [document];
  let position = 0;
  let nodeCount = 0;

  const createSyntaxError = (cause: string) =>
    new InputError(
      `${fileName} is not well-formed XML (${cause.slice(0, 120)}). ` +
        'It may be truncated: copy it again or correct it.',
    );

  function readUntil(terminator: string): string {
    const end = text.indexOf(terminator, position);
    if (end < 0) throw createSyntaxError(`no ${terminator} follows character ${position}`);
    const content = text.slice(position, end);
    position = end + terminator.length;
    return content;
  }

  function consumePrefix(prefix: string): boolean {
    if (!text.startsWith(prefix, position)) return false;
    position += prefix.length;
    return true;
  }

  function consumePattern(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = position;
    const match = pattern.exec(text);
    if (match) position = pattern.lastIndex;
    return match;
  }

  function countNode(): void {
    if (++nodeCount <= READER_LIMITS.xmlNodes) return;
    throw createLimitError(
      fileName,
      'XML elements and attributes',
      { limit: READER_LIMITS.xmlNodes },
      'Check that it is the right file.',
    );
  }

  function readStartTag(parent: MutableElement): void {
    countNode();
    const tag = consumePattern(TAG_NAME)?.[0].toLowerCase();
    const attributes: Record<string, string> = {};
    for (let match; (match = consumePattern(ATTRIBUTE));) {
      countNode();
      attributes[match[1].toLowerCase()] = decodeEntities((match[2] ?? match[3]).trim());
    }
    const end = consumePattern(TAG_END)?.[0];
    if (!tag || !end) throw createSyntaxError(`invalid tag at character ${position}`);
    const element: MutableElement = { tag, attributes, children: [], text: '' };
    parent.children.push(element);
    if (!end.endsWith('/>')) stack.push(element);
  }

  if (text.includes('<!ENTITY')) throw createSyntaxError('it defines entities');
  while (text.includes('<', position)) {
    const parent = stack[stack.length - 1];
    parent.text += decodeEntities(readUntil('<').trim());
    if (consumePrefix('/')) {
      const tag = readUntil('>').trimEnd().toLowerCase();
      if (parent === document || tag !== parent.tag)
        throw createSyntaxError(`unexpected </${tag}> at character ${position}`);
      stack.pop();
    } else if (consumePrefix('!--')) readUntil('-->');
    else if (consumePrefix('![CDATA[')) parent.text += readUntil(']]>');
    else if (consumePrefix('?')) readUntil('?>');
    else if (consumePrefix('!')) readUntil('>');
    else readStartTag(parent);
  }
  if (stack.length > 1) throw createSyntaxError(`<${stack[stack.length - 1].tag}> is not closed`);
  if (document.children.length === 0) throw createSyntaxError('it has no element');
  return document.children[0];
}

/** The root element. */
export async function readXml(source: ByteSource): Promise<XmlElement> {
  return parseXml(source.name, await readText(source, READER_LIMITS.xmlHeaderBytes));
}

/** The first tags in lower case, root first, from the start of the file alone. */
export async function listFirstTags(source: ByteSource): Promise<string[]> {
  const start = decodeText(await readStart(source, 16_384)).replace(/<!--.*?-->/gs, '');
  return [...start.matchAll(/<([a-z][\w:.-]*)/gi)].map(([, tag]) => tag.toLowerCase());
}

/** The elements at a path of tags such as `a/b`, in any letter case. */
export function findElements(parent: XmlElement | undefined, path: string): XmlElement[] {
  let found = parent ? [parent] : [];
  for (const tag of path.toLowerCase().split('/')) {
    found = found.flatMap(({ children }) => children.filter((child) => child.tag === tag));
  }
  return found;
}

export function findElement(parent: XmlElement | undefined, path: string): XmlElement | undefined {
  return findElements(parent, path)[0];
}

export function findText(parent: XmlElement | undefined, path: string): string | undefined {
  return findElement(parent, path)?.text || undefined;
}

/** NaN if the element is absent or holds no number. */
export function findNumber(parent: XmlElement | undefined, path: string): number {
  return Number(findText(parent, path) || NaN);
}

/** An element's attributes and the text of its children. */
export function toHeaderFields(fileName: string, element: XmlElement | undefined): HeaderFields {
  const children = (element?.children ?? []).map(({ tag, text }) => [tag, text] as const);
  return new HeaderFields(fileName, [...Object.entries(element?.attributes ?? {}), ...children]);
}
