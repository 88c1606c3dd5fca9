import { expect, it } from 'vitest';
import { unshuffle } from '../../../src/io/codecs/predictors';

it.each([1, 2, 4, 6, 8, 16])('gathers any count of words of %d bytes', (wordBytes) => {
  for (const count of [1, 3, 4, 9, 14]) {
    const planes = Uint8Array.from({ length: count * wordBytes }, (_, index) => 255 - 37 * index);
    for (const isReversed of [false, true]) {
      const words = new Uint8Array(planes.length);
      unshuffle(planes, words, wordBytes, isReversed);
      const expected = words.map((_, index) => {
        const plane = isReversed ? wordBytes - 1 - (index % wordBytes) : index % wordBytes;
        return planes[plane * count + Math.floor(index / wordBytes)];
      });
      expect(words).toEqual(expected);
    }
  }
});
