import { expect, it } from 'vitest';
import { pair } from '../../src/core/axes';
import { InputError } from '../../src/core/errors';
import { METHODS } from '../../src/model/parameter-table';
import { DEFAULT_PARAMS, parseParams } from '../../src/model/parameters';
import { readLink, writeLink, type Link } from '../../src/app/persistence/link';

it('leaves the address bare for the defaults', () => {
  expect(readLink('').params).toEqual(DEFAULT_PARAMS);
  expect(writeLink(readLink(''))).toBe('');
});

it('reads back every kind of setting that it wrote', () => {
  const link: Link = {
    params: {
      ...DEFAULT_PARAMS,
      method: 'ampcor',
      window: pair(40, 96),
      grossOffset: pair(-7, 3),
      margin: 9,
      useCenter: true,
    },
    view: { projection: 'geographic', camera: { x: -1200.5, y: 33, zoom: -2.25 } },
    layers: { visible: ['secondary', 'snr'], styles: { snr: { isLog: true, min: 1e-7 } } },
    sample: 'fault',
  };
  expect(writeLink(link)).toContain('window=40,96');
  expect(readLink(writeLink(link))).toEqual(link);
  expect(
    readLink(writeLink({ ...link, layers: { visible: [], styles: {} } })).layers.visible,
  ).toEqual([]);
});

it('takes one number for both axes, and commas that a mail program escaped', () => {
  expect(readLink('window=32&search=4%2C8').params).toMatchObject({
    window: pair(32),
    search: pair(4, 8),
  });
});

it('takes a space after a comma, and a plus sign', () => {
  expect(readLink('window=32,%2048&grossOffset=+5,-3').params).toMatchObject({
    window: pair(32, 48),
    grossOffset: pair(5, -3),
  });
});

it.each([
  ['window=3', /Window in azimuth/],
  ['window=32,32,32', /Window must be/],
  ['margin=', /Margin/],
  ['useCenter=yes', /true or false/],
  ['windw=32', /"windw" is not a parameter/],
  ['__proto__=1', /"__proto__" is not a parameter/],
  ['camera=1,2', /camera\.zoom/],
  ['layers=<script>', /layers\.visible/],
  ['styles={"snr":', /cut short/],
  ['sample=volcano', /sample/],
  ['v=3&lens=wide', /newer Driftscope/],
  [`styles=${'['.repeat(30_000)}`, /characters long/],
])('refuses a faulty address and names the fault (%#)', (text, message) => {
  expect(() => readLink(text)).toThrow(InputError);
  expect(() => readLink(text)).toThrow(message);
});

it('reads a version 1 link that names no method as precise', () => {
  expect(readLink('v=1&window=32').params.method).toBe('precise');
  expect(readLink('v=1&method=coherent').params.method).toBe('coherent');
  for (const method of METHODS) {
    const link = { ...readLink(''), params: parseParams({ method }) };
    expect(readLink(writeLink(link)).params.method).toBe(method);
  }
});
