// Pair lists, points and tie points.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { classifyWindows, propagateLabels } from '../../src/postprocess/mask-polygons';
import { MAX_VERTICES } from '../../src/model/postprocess-options';
import { readPairList } from '../../src/cli/pair-list';
import { pair } from '../../src/core/axes';
import { MAX_CSV_ROWS } from '../../src/core/csv';
import { readTiePoints } from '../../src/io/tables/tie-points';
import { MAX_POINTS, readPoints } from '../../src/io/tables/points';
import { createRasterInfo } from '../support/synthetic-run';

const directory = mkdtempSync(join(tmpdir(), 'driftscope-'));
afterAll(() => rmSync(directory, { recursive: true }));

async function readPairs(text: string) {
  const path = join(directory, 'pairs.txt');
  writeFileSync(path, text);
  return (await readPairList(path)).map(({ cells }) => cells);
}

describe('a pair list', () => {
  test.each([
    ['a.slc b.slc "pair #1" # a comment, with a comma', 'pair #1'],
    ['a.slc, b.slc, "pair #1"', 'pair #1'],
    ['"a.slc"  "b.slc"  "one, ""two"""', 'one, "two"'],
    ['\ta.slc b.slc one #comment', 'one'],
    ['Reference,Secondary,Output folder\ra.slc,b.slc,one', 'one'],
    ['My pairs\noutput_dir;Secondary image;note;Reference image\none;b.slc;x;a.slc', 'one'],
    ['\tref\tsec\tdirectory\n0\ta.slc\tb.slc\tone', 'one'],
  ])('reads %j', async (text, outputDirectory) => {
    expect(await readPairs(text)).toEqual([['a.slc', 'b.slc', outputDirectory]]);
  });

  test.each([
    ['a.slc b.slc\nreference secondary\nb.slc c.slc', /line 1 has a pair above the header/],
    ['reference secondary\na.slc b.slc one', /line 2 has more values/],
    ['ref,sec,Results folder\na.slc,b.slc,one', /line 1: the heading "Results folder"/],
    ['\na.slc,b.slc,pair #1', /line 2: "#" may start a comment/],
    ['"a.slc b.slc', /line 1: quotation marks/],
  ])('rejects %j', async (text, expected) => {
    await expect(readPairs(text)).rejects.toThrow(expected);
  });
});

describe('points', () => {
  const parsePoints = (text: string) => readPoints('p.csv', text, createRasterInfo());

  test('keep quotation marks and a leading # in names', async () => {
    expect(await parsePoints('name,row,col\n"""Big"" rock",60,70\n#2,1e2,130')).toEqual([
      { name: '"Big" rock', centre: pair(60, 70) },
      { name: '#2', centre: pair(100, 130) },
    ]);
  });

  test.each([
    ['name,row,col\n"Big" rock,60,70\nB,120,130\n"C",100,100', /line 2: text follows a closing/],
    ['name,row,col\nA,60,70\nTotal,60,70\n', /line 3 is a summary row/],
    ['A,60,70\nname,row,col\nB,120,130', /line 1 has values above the header/],
    ['name,row,col\nA,60,70\n# B,120,130', /line 3 may be a comment/],
    ['name,row,col\n"two\nlines",60,70\nB,x,130', /line 4: row is "x"/],
    ['row,col,row\n1,2,3', /line 1: two columns are headed "row"/],
    ['lat,Lon (°W)\n1,2', /line 1: the column "Lon \(°W\)" must be in decimal degrees/],
  ])('reject %j', async (text, expected) => {
    await expect(parsePoints(text)).rejects.toThrow(expected);
  });
});

describe('tie points', () => {
  test('reject offsets in metres', () => {
    expect(() => readTiePoints('t.csv', 'row,column,azimuth (m),range (m)\n0,0,14,2')).toThrow(
      /line 1: the column "azimuth \(m\)" must be in pixels/,
    );
  });

  test('use the columns in pixels where both units are present', () => {
    const text = 'row,column,azimuth (m),range (m),azimuth (px),range (px)\n0,0,14,4.6,1,2';
    expect(readTiePoints('t.csv', text)).toMatchObject({
      grid: { azimuth: Float32Array.of(1), range: Float32Array.of(2) },
    });
  });
});

// The quadratic algorithms took minutes; the timeout allows for a loaded machine.
describe('at the limits', { timeout: 60_000 }, () => {
  test('reads MAX_CSV_ROWS tie points and rejects one more', () => {
    const rows = Array.from(
      { length: MAX_CSV_ROWS },
      (_, index) => `${Math.floor(index / 500)},${index % 500},1.125,-2.5\n`,
    );
    const text = `row,column,azimuth,range\n${rows.join('')}`;
    const source = readTiePoints('t.csv', text);
    expect(source.kind === 'tie-points' && source.grid.azimuth.at(MAX_CSV_ROWS - 1)).toBe(1.125);
    expect(() => readTiePoints('t.csv', `${text}0,0,1.125,-2.5`)).toThrow(/250,000 rows/);
  });

  test('labels MAX_POINTS points against MAX_VERTICES vertices', () => {
    const ring = Array.from({ length: MAX_VERTICES }, (_, index) => {
      const angle = (2 * Math.PI * index) / MAX_VERTICES;
      return pair(1000.5 * Math.sin(angle), 1000.5 * Math.cos(angle));
    });
    const origins = Array.from({ length: MAX_POINTS }, (_, index) =>
      pair(((index * 7919) % 3001) - 1500, ((index * 104_729) % 2999) - 1500),
    );
    const layout = { kind: 'points', window: pair(1), origins } as const;
    const labels = classifyWindows(layout, [{ name: 'circle', role: 'stable', rings: [ring] }]);
    const isCorrect = (label: number, index: number) =>
      label === Number(Math.hypot(origins[index].azimuth, origins[index].range) < 1000.5);
    expect(labels.every(isCorrect)).toBe(true);
  });

  test('propagates labels to the nearest of MAX_POINTS points', () => {
    const origins = Array.from({ length: MAX_POINTS }, (_, index) => pair(index % 7, 10 * index));
    // Every third point is a seed, and is the nearest seed of its two neighbours.
    const getLabel = (index: number) => 1 + (Math.round(index / 3) % 100);
    const seeds = Int16Array.from(origins, (_, index) => (index % 3 ? 0 : getLabel(index)));
    const labels = propagateLabels({ kind: 'points', window: pair(1), origins }, seeds);
    expect(labels.every((label, index) => label === getLabel(index))).toBe(true);
  });
});
