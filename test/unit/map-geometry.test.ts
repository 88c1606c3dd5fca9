import { describe, expect, test } from 'vitest';
import { pair, type AxisPair } from '../../src/core/axes';
import { computeDistanceMetres } from '../../src/geometry/ellipsoid';
import { createSensorModel } from '../../src/geometry/sensor-model';
import { computeDistance, containsPoint, intersectBoxes } from '../../src/app/map/box';
import {
  createGeographicProjection,
  createGroundProjection,
  createRadarProjection,
  StereographicProjection,
} from '../../src/app/map/projection';
import { computeGraticule } from '../../src/app/map/vectors/graticule';
import { MapViewport } from '../../src/app/map/viewport';
import { computeColourBarTicks } from '../../src/app/map/colour-scale';
import { computeArrowAngle } from '../../src/app/map/vectors/window-layers';
import { getCullViewport } from '../../src/app/map/vectors/primitives';
import { computeScaleBar } from '../../src/app/map/scale-bar';

const IMAGE = { width: 1000, height: 800 };
const SCREEN = { width: 640, height: 650 };

/** Images of 100 m pixels, by their coordinate system and top left corner. */
const SCENES = {
  'in UTM': ['EPSG:32631', 600_000, 5_850_000],
  'across the antimeridian': ['EPSG:32660', 780_000, 2_000_000],
  'over the north pole': ['EPSG:3413', -30_000, 50_000],
  'in Antarctica': ['EPSG:3031', -1_600_000, -250_000],
} as const;

async function createViewport([crs, x, y]: (typeof SCENES)[keyof typeof SCENES]) {
  const sensorModel = await createSensorModel({
    kind: 'transform',
    crs,
    transform: [x, 100, 0, y, 0, -100],
  });
  return {
    sensorModel,
    viewport: new MapViewport(await createGeographicProjection(IMAGE, sensorModel), SCREEN),
  };
}

function expectClose(actual: AxisPair, expected: AxisPair): void {
  expect(actual.azimuth).toBeCloseTo(expected.azimuth, 3);
  expect(actual.range).toBeCloseTo(expected.range, 3);
}

describe.each(Object.entries(SCENES))('a geographic view %s', (_, scene) => {
  test('projects each pixel to its latitude and longitude, and inverts the projection', async () => {
    const { sensorModel, viewport } = await createViewport(scene);
    for (const position of [pair(0), pair(123.4, 987.6), pair(799, 500)]) {
      const screen = viewport.toScreen(position);
      expect(containsPoint(viewport.screenBox, screen)).toBe(true);
      const location = viewport.projection.stereographic!.unproject(viewport.screenToWorld(screen));
      expect(computeDistanceMetres(location, sensorModel.toLatLon(position))).toBeLessThan(0.1);
      expectClose(viewport.toPosition(screen), position);
    }
    expectClose(viewport.toPosition(viewport.toScreen(pair(-300, 1500))), pair(-300, 1500));
  });

  test('rotates an arrow to its true bearing', async () => {
    const { sensorModel, viewport } = await createViewport(scene);
    const [centre, motion] = [pair(399.5, 499.5), pair(36, -28)];
    const { east, north } = sensorModel.toEastNorth(centre, motion);
    expect(computeArrowAngle(viewport.projection, centre, motion)).toBeCloseTo(
      Math.atan2(-north, east),
      3,
    );
  });

  test('has a scale bar that measures the ground', async () => {
    const { sensorModel, viewport } = await createViewport(scene);
    const { lengthPx, text } = computeScaleBar(viewport);
    const { x, y } = viewport.screenCentre;
    const [from, to] = [
      { x, y },
      { x: x + lengthPx, y },
    ].map((end) => sensorModel.toLatLon(viewport.toPosition(end)));
    expect(text).toMatch(/ km$/);
    expect(computeDistanceMetres(from, to) / 1000).toBeCloseTo(Number.parseFloat(text), 2);
  });
});

describe('the graticule', () => {
  const getLabels = (latitude: number, longitude: number) =>
    computeGraticule(
      { left: -9e4, top: -9e4, right: 9e4, bottom: 9e4 },
      new StereographicProjection({ latitude, longitude }),
    ).map(({ label }) => label);

  test('continues across the antimeridian', () => {
    expect(getLabels(-17, 179.9).join(' ')).toBe('17.5°S 17°S 16.5°S 179.5°E 180° 179.5°W');
  });

  test('has meridians all round a pole', () => {
    expect(getLabels(89.9, 10)).toEqual(
      expect.arrayContaining(['89.8°N', '0°', '90°E', '180°', '90°W']),
    );
  });
});

describe('the camera', () => {
  const viewport = new MapViewport(createRadarProjection(IMAGE), SCREEN);

  test('fits a box that is dragged on screen', () => {
    const [from, to] = [
      { x: 100, y: 480 },
      { x: 180, y: 520 },
    ];
    const zoomed = new MapViewport(viewport.projection, SCREEN, viewport.fitCorners(from, to));
    expect(zoomed.scale / viewport.scale).toBeCloseTo(8);
    const centre = zoomed.toScreen(viewport.toPosition({ x: 140, y: 500 }));
    expect(computeDistance(centre, zoomed.screenCentre)).toBeLessThan(1e-6);
  });

  test('changes its cull viewport on few frames of a pan and zoom, and stays inside it', () => {
    const cullViewports = Array.from({ length: 200 }, (_, frame) => {
      const camera = { x: 100 + frame, y: 300 - frame / 2, zoom: 1 + frame / 200 };
      const moved = new MapViewport(viewport.projection, SCREEN, camera);
      const cullViewport = getCullViewport(moved);
      expect(intersectBoxes(moved.worldBox, cullViewport.worldBox)).toEqual(moved.worldBox);
      return cullViewport;
    });
    expect(new Set(cullViewports).size).toBeLessThan(15);
  });

  test('keeps its centre and pixel area from the radar to the ground projection', () => {
    const zoomedIn = new MapViewport(viewport.projection, SCREEN, { x: 200, y: 300, zoom: 2 });
    const projection = createGroundProjection(IMAGE, pair(14, 3.5));
    const converted = new MapViewport(projection, SCREEN, zoomedIn.convertCamera(projection));
    expectClose(converted.toPosition(converted.screenCentre), pair(300, 200));
    expectClose(converted.pixelSize, pair(8, 2));
  });
});

describe('a colour bar', () => {
  const getTickLabels = (...parameters: Parameters<typeof computeColourBarTicks>) =>
    computeColourBarTicks(...parameters).map(({ text }) => text);

  test('labels both ends, with more ticks when it is longer', () => {
    expect(getTickLabels({ min: -2.345, max: 2.345 }, 60)).toEqual(['−2.35', '2.35']);
    expect(getTickLabels({ min: -2.345, max: 2.345 }, 300)).toEqual([
      '−2.35',
      '−1',
      '0',
      '1',
      '2.35',
    ]);
  });

  test('leaves room for ticks that are longer than its ends', () => {
    expect(getTickLabels({ min: 0, max: 2 }, 194)).toEqual(['0', '0.5', '1', '1.5', '2']);
  });

  test('distinguishes close bounds, at any scale', () => {
    expect(getTickLabels({ min: 36.0012, max: 36.0048 }, 60)).toEqual(['36.0012', '36.0048']);
    expect(getTickLabels({ min: 1e-20, max: 3e-20 }, 60)).toEqual(['1e−20', '3e−20']);
  });

  test('spaces a logarithmic scale by ratio', () => {
    const ten = computeColourBarTicks({ min: 1, max: 100, isLog: true }, 400).find(
      ({ text }) => text === '10',
    );
    expect(ten?.fraction).toBeCloseTo(0.5);
  });
});
