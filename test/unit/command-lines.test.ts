import * as fc from 'fast-check';
import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { InputError } from '../../src/core/errors';
import { readTiePoints } from '../../src/io/tables/tie-points';
import { isParamUsed, PARAM_NAMES, PARAM_TABLE } from '../../src/model/parameter-table';
import { DEFAULT_PARAMS, parseParams } from '../../src/model/parameters';
import { planGrid } from '../../src/model/window-grid';
import { applyParamFlags } from '../../src/io/command-line/param-flags';
import { createParamsFile, readParamsFile, type Settings } from '../../src/io/storage/params-file';
import { parseCommandLine } from '../../src/io/command-line/parse-command-line';
import {
  formatCuDenseOffsetsCommand,
  formatDriftscopeCommand,
  formatTopsAppProperties,
} from '../../src/io/command-line/write-command-line';

const CLEAN = 'cuDenseOffsets.py -r a.slc -s b.slc --ww 256 --wh 128 --aa -7 --oo 16';
const MEANT = parseParams({
  window: pair(128, 256),
  grossOffset: pair(-7, 0),
  surfaceOversampling: 16,
});

const anyAmpcorParams = fc
  .record(
    Object.fromEntries(
      PARAM_NAMES.filter((name) => isParamUsed(name, 'ampcor')).map(
        (name): [string, fc.Arbitrary<unknown>] => {
          const spec = PARAM_TABLE[name];
          if (spec.kind === 'switch') return [name, fc.boolean()];
          if (spec.kind === 'choice') return [name, fc.constantFrom(...spec.choices)];
          const value = fc.integer({
            min: { rawOversampling: 2, search: 1 }[name as string] ?? spec.min,
            max: spec.max,
          });
          return [
            name,
            spec.kind === 'integer' ? value : fc.tuple(value, value).map((both) => pair(...both)),
          ];
        },
      ),
    ),
  )
  .map((given) => parseParams({ ...given, method: 'ampcor' }));

describe('a pasted command line', () => {
  test.each([
    ['as typed', CLEAN],
    [
      'with a prompt, a launcher and a redirection',
      `$ srun -n 1 python3 /opt/isce/${CLEAN} > log 2>&1 &`,
    ],
    ['over Windows lines', `\ufeff# offsets\r\n${CLEAN.replaceAll(' --', ' \\ \r\n\t--')}\r\n`],
    ['with equals signs', CLEAN.replace(/(--\w+) /g, '$1=')],
    [
      'from a word processor',
      CLEAN.replaceAll(' --', '\u00a0–').replace('-7', '−7').replace('a.slc', '“a b.slc”'),
    ],
    [
      'as bare flags in other spellings',
      '--ww 64 --ww 256 --wh 128 --aa -7 --corr-over-samp-factor 16 --fix-xml --gid 1',
    ],
  ])('reads the same %s', (_, text) => {
    expect(parseCommandLine(text).params).toEqual(MEANT);
  });

  test('selects ampcor for a flag that only it has, and says so', () => {
    const { params, notes } = parseCommandLine('driftscope run --deramp 0 --corr-osm 1');
    expect(params).toMatchObject({ method: 'ampcor', deramp: 'magnitude', peakFit: 'sinc' });
    expect(notes.join()).toMatch(/has --corr-osm, so it was selected.*0\.12 px RMS.*0\.01 px/);
  });

  test.each(['', '--method coherent'])(
    'keeps the method "%s" for flags at ISCE’s defaults',
    (method) => {
      const defaults = '--drmp 0 --alg 0 --wf 0 --corr-srch-size 4 --corr-osm 0';
      expect(parseCommandLine(`driftscope run --ww 32 ${method} ${defaults}`)).toEqual(
        parseCommandLine(`driftscope run --ww 32 ${method}`),
      );
    },
  );

  test.each(['--drmp 1', '--drmp 2', '--alg 1', '--wf 1', '--corr-srch-size 2'])(
    'selects ampcor for %s, and states the error',
    (flag) => {
      const { params, notes } = parseCommandLine(`cuDenseOffsets.py ${flag}`);
      expect(params.method).toBe('ampcor');
      expect(notes.join()).toContain('0.12 px');
    },
  );

  test('overrides a saved ampcor setting with ISCE’s default', () => {
    const saved = parseParams({ method: 'ampcor', deramp: 'linear' });
    expect(applyParamFlags({ '--deramp': 'magnitude' }, saved).params).toMatchObject({
      method: 'ampcor',
      deramp: 'magnitude',
    });
  });

  test('takes an unambiguous prefix for its flag', () => {
    expect(parseCommandLine('--ref a.slc --sec b.slc --raw-o 3 --startpixela=9')).toEqual(
      parseCommandLine('-r a.slc -s b.slc --raw-osf 3 --startpixelac 9'),
    );
  });

  test.each([
    ['--startpixel 3', /--startpixel is not a flag/],
    ['--method precise --alg 1', /Only the method ampcor has --alg/],
    ['--method precise --min-window-scale 0.5', /Only the method adaptive has --min-window-scale/],
    ['--max-window-scale 9', /--max-window-scale must be a number from 1 to 4, not "9"/],
    ['--wwidth 3', /--wwidth is not a flag.*--ww/],
    ['--ww 64.5', /--ww must be a whole number from 4 to 1024, not "64.5"/],
    ['--ww --wh 3', /--ww needs a value/],
    ['--params "" --os ""', /--params must be a name, not ""/],
    ['--deramp 3', /0 \(magnitude\), 1 \(linear\), 2 \(none\)/],
    ['-r my file.slc', /"file.slc" belongs to no flag/],
    ['-r "open', /never closed/],
    ['hello', /Expected flags/],
    ['--ww 64 '.repeat(5000), /over the limit/],
  ])('refuses bad line %#', (text, message) => {
    expect(() => parseCommandLine(text)).toThrow(message);
  });

  test('fails only as bad input, whatever the text', async () => {
    const word = fc.oneof(
      fc.string(),
      fc.constantFrom('--ww', '-g', '--redo', '=', '\\', '"', '8'),
    );
    const reads = (words: string[]) => {
      try {
        return parseCommandLine(words.join(' ')).params.window.range >= 4;
      } catch (error) {
        return error instanceof InputError;
      }
    };
    await fc.assert(
      fc.property(fc.array(word), (words) => {
        expect(reads(words)).toBe(true);
      }),
      { seed: 1 },
    );
  });
});

describe('copied settings', () => {
  test('give back every parameter', async () => {
    await fc.assert(
      fc.property(anyAmpcorParams, (params) => {
        expect(parseCommandLine(formatDriftscopeCommand({ params }).text).params).toEqual(params);
      }),
      { seed: 2 },
    );
  });

  test('reproduce an ampcor run whose options are all at their defaults', () => {
    const params = parseParams({ method: 'ampcor' });
    expect(parseCommandLine(formatDriftscopeCommand({ params }).text).params).toEqual(params);
  });

  test('name the raster that marks stable ground', () => {
    const pixels = { size: pair(4), lengths: '0 3' };
    const regions = [{ name: 'rock.tif', role: 'stable' as const, rings: [], pixels }];
    expect(formatDriftscopeCommand({ params: DEFAULT_PARAMS, steps: { regions } })).toEqual({
      text: expect.stringMatching(/ --stable rock.tif$/),
      notes: [],
    });
  });

  test('read drawn polygons from the parameters file, and say so', () => {
    const rings = [[pair(0), pair(0, 9), pair(9)]];
    const regions = [{ name: 'Rock', role: 'stable' as const, rings }];
    expect(formatDriftscopeCommand({ params: DEFAULT_PARAMS, steps: { regions } })).toEqual({
      text: expect.stringMatching(/ --params driftscope-params.json$/),
      notes: [expect.stringContaining('takes the stable polygons from driftscope-params.json')],
    });
  });

  test('keep a file name as one word for a real shell', () => {
    const reference = `it's $(echo x) "a"; b.slc`;
    const { text } = formatDriftscopeCommand(
      { params: DEFAULT_PARAMS },
      { reference, secondary: '-s.slc' },
    );
    const words = execFileSync('sh', ['-c', `printf '%s\\n' ${text}`], { encoding: 'utf8' });
    expect(words.split('\n').slice(2, 6)).toEqual(['-r', reference, '-s', './-s.slc']);
  });

  test('turn a bulk shift into a merged constant on the same grid', () => {
    const referenceSize = pair(900, 700);
    const settings: Settings = {
      params: DEFAULT_PARAMS,
      gross: { kind: 'bulk', shift: pair(40, -15) },
    };
    const { params } = parseCommandLine(
      formatCuDenseOffsetsCommand(settings, { referenceSize }).text,
    );
    expect(params).toMatchObject({ grossOffset: pair(40, -15), mergeGross: true });
    expect(planGrid(params, referenceSize)).toEqual(planGrid(DEFAULT_PARAMS, referenceSize));
  });

  test('say what ISCE cannot do', () => {
    const params = parseParams({
      method: 'coherent',
      rawOversampling: 1,
      snrBox: 11,
      skip: pair(8, 44),
    });
    const { text, notes } = formatCuDenseOffsetsCommand({ params, gross: { kind: 'auto' } });
    expect(text).not.toMatch(/--method|auto|--raw-osf/);
    expect(notes.join('\n')).toMatch(/no method coherent[^]*raw oversampling[^]*cannot find gross/);
    const topsApp = formatTopsAppProperties({ params });
    expect(topsApp.text).toContain('<property name="Ampcor skip width">44</property>');
    expect(topsApp.notes).toContain('topsApp has no property for: Raw oversampling, SNR box.');
  });
});

describe('a parameters file', () => {
  const formatParamsFile = (settings: Settings) =>
    new TextDecoder().decode(createParamsFile('p.json', settings).bytes);

  test.each<Settings>([
    { params: MEANT, gross: { kind: 'file', name: 'g', offsets: Int32Array.of(1, -2) } },
    {
      params: MEANT,
      gross: readTiePoints('t.csv', 'row,column,azimuth,range\n0,0,1.5,2\n0,9,3,4'),
    },
    {
      params: MEANT,
      steps: { minSnr: 4 },
      units: { unit: 'm/day', zero: 'median' },
      points: [{ name: '[\n1]', centre: pair(5, 6) }],
    },
  ])('gives back settings %#', (settings) => {
    expect(readParamsFile('p.json', formatParamsFile(settings))).toEqual(settings);
  });

  test.each([
    ['"version": 1', '"version": 2', /version 2.*Update/],
    ['driftscope-params', 'other', /not a parameters file/],
    ['"margin"', '"margins"', /"margins" is not a parameter/],
    ['256', '2560', /Window in range.*4 to 1024/],
    ['{', '', /not JSON/],
  ])('is refused with %s changed to %s', (from, to, message) => {
    expect(() =>
      readParamsFile('p.json', formatParamsFile({ params: MEANT }).replace(from, to)),
    ).toThrow(message);
  });
});
