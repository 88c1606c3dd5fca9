import { expect, test } from 'vitest';
import { addGroundSpacing } from '../../src/geometry/sensor-model';
import { describeGeometry } from '../../src/app/features/images/describe-image';
import { createRasterInfo, createNorthUpGeolocation } from '../support/synthetic-run';

test('the card of a geocoded image gives its ground spacing', async () => {
  const geolocation = createNorthUpGeolocation('EPSG:3413', 0, 0, 100);
  expect(describeGeometry(await addGroundSpacing(createRasterInfo({ geolocation })))).toBe(
    '103 × 103 m · geocoded',
  );
});
