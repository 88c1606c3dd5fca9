import { describe, expect, it } from 'vitest';
import { AXES, pair, ZERO } from '../../src/core/axes';
import { checkPairSampling, isRawPair } from '../../src/geometry/alignment';
import { createGeometricOffsets } from '../../src/geometry/geometric-offsets';
import { createRangeDopplerModel, GroundPosition } from '../../src/geometry/range-doppler';
import { STATUS_NAMES } from '../../src/model/offset-field';
import type { RadarGeometry } from '../../src/model/radar-geometry';
import type { RasterInfo } from '../../src/model/raster';
import { createExactOffsets, createRadar, createTestTerrain } from '../support/orbit-pair';

const SIZE = pair(200, 1500);

describe('geometric offsets', () => {
  it.each([
    ['equal sampling', {}],
    ['another sampling', { rangeSpacingMetres: 2.5, lineIntervalSeconds: 2.2e-3 }],
  ])('match an iterative solution on hills, with %s', (_, sampling) => {
    const terrain = createTestTerrain(
      (east, north) => 400 + 400 * Math.sin(east / 1500 + north / 2000),
      800,
    );
    const [reference, secondary] = [
      createRadar(),
      createRadar(1500, { firstLineSeconds: 0.0107, ...sampling }),
    ];
    const offsets = createGeometricOffsets(reference, secondary, SIZE, terrain);
    const getExpected = createExactOffsets(reference, secondary, terrain);
    const actual = { ...ZERO };
    for (let step = 0; step < 100; step++) {
      const [row, column] = [1.97 * step, 14.9 * step];
      offsets.getOffset(row, column, actual);
      for (const axis of AXES)
        expect(Math.abs(actual[axis] - getExpected(row, column)[axis])).toBeLessThan(0.002);
    }
  });

  it('find layover before a steep ridge, shadow behind it, and voids', () => {
    // Both flanks have a slope of 72°, and the incidence is 38°.
    const getHeight = (east: number) =>
      east > 9000 && east < 9600 ? NaN : Math.max(1500 - 3 * Math.abs(east - 5000), 0);
    const terrain = createTestTerrain(getHeight, 1500);
    const { getStatus } = createGeometricOffsets(createRadar(), createRadar(100), SIZE, terrain);
    const { locateAtHeight, project } = createRangeDopplerModel(createRadar());
    const getStatusAt = (east: number, height: number) => {
      const [ground, pixel] = [new GroundPosition(), { ...ZERO }];
      locateAtHeight(100, 0, 0, ground);
      project(
        ground.setGeodetic(ground.latitude, ground.longitude + east / 111_319.5, height),
        pixel,
      );
      return STATUS_NAMES[getStatus(92, Math.round(pixel.range) - 8, pair(16))];
    };
    expect([
      getStatusAt(2800, 0),
      getStatusAt(3600, 0),
      getStatusAt(4750, 750),
      getStatusAt(5000, 0),
      getStatusAt(6000, 0),
      getStatusAt(6400, 0),
      getStatusAt(9300, 0),
      getStatusAt(10_000, 0),
    ]).toEqual(['ok', 'layover', 'layover', 'shadow', 'shadow', 'ok', 'no-terrain', 'ok']);
  });
});

describe('a pair with orbits', () => {
  const createInfo = (
    name: string,
    radar: RadarGeometry,
    changes: Partial<RasterInfo> = { acquisition: {} },
  ): RasterInfo => ({
    name,
    format: 'test',
    height: 2000,
    width: 2000,
    sampleType: 'CFloat32',
    byteOrder: 'little',
    rangeSpacingMetres: radar.rangeSpacingMetres,
    radar,
    ...changes,
  });

  it('is raw by its headers only if it differs in size or sampling', () => {
    const reference = createInfo('a', createRadar(), {});
    const secondaries = [
      createInfo('b', createRadar(100), {}),
      createInfo('b', createRadar(100), { height: 2001 }),
      createInfo('b', createRadar(100, { rangeSpacingMetres: 2.5 }), {}),
    ];
    expect(secondaries.map((secondary) => isRawPair({ reference, secondary }))).toEqual([
      false,
      true,
      true,
    ]);
  });

  it.each([
    [
      createRadar(60_000, { nearRangeMetres: 818e3 }),
      /a and b are from different tracks \(their look directions differ by 3\.\d°\)/,
    ],
    [createRadar(100, { firstLineSeconds: 20 }), /a and b cover no common ground/],
    [createRadar(100, { lookSide: 'left' }), /a and b cover no common ground/],
  ])('is refused unless it sees one area from one track', (radar, message) => {
    const reference = createInfo('a', createRadar());
    expect(() => checkPairSampling(reference, createInfo('b', createRadar(3000)))).not.toThrow();
    expect(() => checkPairSampling(reference, createInfo('b', radar))).toThrow(message);
  });
});
