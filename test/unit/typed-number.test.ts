import { expect, test } from 'vitest';
import { readTypedNumber, type NumberLimits } from '../../src/app/components/typed-number';

const WINDOW = { integer: true, min: 4, max: 1024 };

test.each<[string, NumberLimits, number]>([
  [' 32 ', WINDOW, 32],
  ['1,024', WINDOW, 1024],
  ['1,000', WINDOW, 1000],
  ['32,0', WINDOW, 32],
  ['12 500', {}, 12_500],
  ['2,33', {}, 2.33],
  ['0,125', {}, 0.125],
  ['1.125', {}, 1.125],
  ['1,500.5', {}, 1500.5],
  ['38,725°', { max: 89 }, 38.725],
  ['−1e-7', {}, -1e-7],
  [' ', { ...WINDOW, blank: -1 }, -1],
])('reads "%s"', (text, limits, value) => {
  expect(readTypedNumber(text, 'Field', limits)).toBe(value);
});

test('does not guess what a comma before three digits means', () => {
  expect(() => readTypedNumber('1,500', 'Step at', { min: 0 })).toThrow('may mean 1500 or 1.5');
});

test.each(['', '3 2', '32,5', '0x20', '1e999', '2000'])(
  'refuses "%s" with what is expected',
  (text) => {
    expect(() => readTypedNumber(text, 'Window', WINDOW)).toThrow(
      'Window must be a whole number from 4 to 1,024.',
    );
  },
);
