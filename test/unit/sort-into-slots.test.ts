import { expect, test } from 'vitest';
import { createDescriptor } from '../../src/io/datasets/descriptor';
import { sortIntoSlots } from '../../src/app/features/images/sort-into-slots';

function createImage(path: string, date?: string, dataset?: string) {
  return createDescriptor({
    path,
    dataset,
    paths: [path],
    info: {
      name: path,
      format: 'raw',
      width: 8,
      height: 8,
      sampleType: 'CFloat32',
      byteOrder: 'little',
      date,
    },
    layout: { kind: 'raw', path, offset: 0, pixelStride: 8, rowStride: 64 },
  });
}

const early = createImage('z.slc', '2024-01-02');
const late = createImage('a.slc', '2024-01-14');

test('two dates of one stack are a pair', () => {
  const [secondary, reference] = ['2024-01-14', '2024-01-02'].map((date) =>
    createImage('stack.dim', date, date),
  );
  expect(sortIntoSlots([secondary, reference], {})).toEqual({
    slots: { reference, secondary },
    isCertain: true,
  });
});

test('two polarisations of one product are not', () => {
  const found = ['HH', 'HV'].map((dataset) => createImage('rslc.h5', '2024-01-02', dataset));
  expect(sortIntoSlots(found, {})).toEqual({ slots: { reference: found[0] }, isCertain: false });
});

test('another date is proposed before a copy of the reference', () => {
  const copy = createImage('z.tif', '2024-01-02T17:25:00Z');
  expect(sortIntoSlots([early, copy, late], {})).toEqual({
    slots: { reference: early, secondary: late },
    isCertain: false,
  });
});

test('the slot that was aimed at wins over the dates', () => {
  expect(sortIntoSlots([early], { reference: late }, 'secondary').slots).toEqual({
    reference: late,
    secondary: early,
  });
});

test('a third image replaces neither of an open pair unasked', () => {
  expect(
    sortIntoSlots([createImage('b.slc')], { reference: early, secondary: late }).isCertain,
  ).toBe(false);
});

test('a second product follows the polarisation that was chosen in the first', () => {
  const reference = createImage('first.h5', '2024-01-02', 'HV');
  const found = ['HH', 'HV'].map((dataset) => createImage('second.h5', '2024-01-14', dataset));
  expect(sortIntoSlots(found, { reference })).toEqual({
    slots: { reference, secondary: found[1] },
    isCertain: true,
  });
});
