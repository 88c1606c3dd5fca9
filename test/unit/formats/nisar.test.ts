import { describe, expect, it } from 'vitest';
import { discoverBlobs, openBlobs } from '../../support/containers/blobs';
import { encodeHdf5, type Hdf5Dataset } from '../../support/containers/hdf5';

const PRODUCT = 'science/LSAR/RSLC';
const GRID = `${PRODUCT}/metadata/geolocationGrid`;
const ORBIT = `${PRODUCT}/metadata/orbit`;
const FREQUENCY = `${PRODUCT}/swaths/frequencyA`;

function createVector(values: number[], shape = [values.length]): Hdf5Dataset {
  return { data: Float64Array.from(values), shape };
}

/** More than 8 attributes move to dense storage in the latest file format. */
function createTimeAxis(epoch: string, values: number[]): Hdf5Dataset {
  const notes = Object.fromEntries(
    Array.from({ length: 9 }, (_, index) => [`note${index}`, 'text']),
  );
  return { ...createVector(values), attributes: { ...notes, units: `seconds since ${epoch}` } };
}

const IMAGE: Hdf5Dataset = {
  data: new Map([
    ['r', new Float32Array(4)],
    ['i', new Float32Array(4)],
  ]),
  shape: [2, 2],
};

const METADATA = {
  'science/LSAR/identification/zeroDopplerStartTime': { data: '2018-10-11T22:42:03' },
  [`${PRODUCT}/swaths/zeroDopplerTime`]: createTimeAxis(
    '2018-10-09 22:42:03',
    [173_075, 173_075.0005],
  ),
  [`${FREQUENCY}/slantRange`]: createVector([800, 802]),
  [`${FREQUENCY}/slantRangeSpacing`]: createVector([2]),
  [`${FREQUENCY}/sceneCenterAlongTrackSpacing`]: createVector([3.75]),
};

describe.each([undefined, 'latest'] as const)('a NISAR RSLC in HDF5 format %s', (libver) => {
  async function readInfo(datasets: Record<string, Hdf5Dataset> = {}) {
    const bytes = await encodeHdf5(
      { ...METADATA, [`${FREQUENCY}/HV`]: IMAGE, ...datasets },
      libver,
    );
    return (await openBlobs({ 'a.h5': bytes })).info;
  }

  it('is dated by its first line, not by zeroDopplerStartTime', async () => {
    expect((await readInfo()).date).toBe('2018-10-11T22:46:38.000Z');
  });

  it('has no azimuth spacing without an orbit or a ground track velocity', async () => {
    const { spacingMetres, rangeSpacingMetres } = await readInfo();
    expect([spacingMetres, rangeSpacingMetres]).toEqual([undefined, 2]);
  });

  it('projects the spacing along its orbit to the ground', async () => {
    const { spacingMetres } = await readInfo({
      [`${ORBIT}/time`]: createTimeAxis('2018-10-11 22:46:00', [37, 39]),
      [`${ORBIT}/position`]: createVector([7_125_137, -7500, 0, 7_125_137, 7500, 0], [2, 3]),
      [`${ORBIT}/velocity`]: createVector([0, 7500, 0, 0, 7500, 0], [2, 3]),
    });
    expect(spacingMetres?.azimuth).toBeCloseTo((3.75 * 6_378_137) / 7_125_137, 4);
  });

  it('uses a geolocation grid that has another epoch', async () => {
    const { spacingMetres, geolocation } = await readInfo({
      [`${GRID}/epsg`]: createVector([4326]),
      [`${GRID}/heightAboveEllipsoid`]: createVector([0]),
      [`${GRID}/zeroDopplerTime`]: createTimeAxis('2018-10-11T00:00:00', [81_998, 81_999]),
      [`${GRID}/slantRange`]: createVector([800, 820]),
      [`${GRID}/coordinateX`]: createVector([10, 11, 10, 11], [1, 2, 2]),
      [`${GRID}/coordinateY`]: createVector([60, 60, 61, 61], [1, 2, 2]),
      [`${GRID}/groundTrackVelocity`]: createVector([6800, 6800, 6800, 6800], [1, 2, 2]),
    });
    expect(spacingMetres?.azimuth).toBeCloseTo(3.4, 4);
    expect(geolocation).toMatchObject({ rows: [0, expect.closeTo(2000, 2)] });
  });

  it('is refused for having no raster, not for its format', async () => {
    const { problems } = await discoverBlobs({ 'a.h5': await encodeHdf5(METADATA, libver) });
    expect(problems[0].message).toMatch(/NISAR RSLC, but no polarisation raster.*frequencyA/);
  });
});
