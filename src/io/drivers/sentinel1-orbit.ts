// The orbit and the timing in a Sentinel-1 annotation.

import type { Rect } from '../../core/rect';
import { createRadarGeometry } from '../../geometry/orbit';
import {
  getLineSeconds,
  LIGHT_SPEED,
  type RadarGeometry,
  type Vector3,
} from '../../model/radar-geometry';
import { parseEpochMs, parseSecondsSince } from '../headers/dates';
import { findElements, findText, findNumber, type XmlElement } from '../headers/xml';

const TRACK_COUNT = 175;
/** The absolute orbit of each satellite that was on relative orbit 1. */
const FIRST_ORBITS: Readonly<Record<string, number | undefined>> = { S1A: 73, S1B: 27 };

/** The rectangle in which every line is valid. Lines without data have -1. */
function readValidRect(burst: XmlElement, height: number, width: number): Rect {
  const [firsts, lasts] = ['firstValidSample', 'lastValidSample'].map(
    (key) => findText(burst, key)?.trim().split(/\s+/).map(Number) ?? [],
  );
  if (firsts.length !== height || lasts.length !== height)
    return { row: 0, column: 0, height, width };
  const rows = [...firsts.keys()].filter((row) => firsts[row] >= 0);
  if (rows.length === 0) return { row: 0, column: 0, height: 0, width: 0 };
  const column = rows.reduce((max, row) => Math.max(max, firsts[row]), 0);
  const end = rows.reduce((min, row) => Math.min(min, lasts[row] + 1), width);
  return {
    row: rows[0],
    column,
    height: rows.at(-1)! + 1 - rows[0],
    width: Math.max(end - column, 0),
  };
}

/** The geometry of an SLC, or undefined if the annotation lacks a part of it. */
export function readAnnotationGeometry(root: XmlElement): RadarGeometry | undefined {
  const image = 'imageAnnotation/imageInformation';
  const epochMs = parseEpochMs(findText(root, 'adsHeader/startTime'));
  const readSeconds = (element: XmlElement, path: string) =>
    parseSecondsSince(findText(element, path), epochMs);
  const stateVectors = findElements(root, 'generalAnnotation/orbitList/orbit').map((element) => {
    const [position, velocity] = ['position', 'velocity'].map((key): Vector3 => [
      findNumber(element, `${key}/x`),
      findNumber(element, `${key}/y`),
      findNumber(element, `${key}/z`),
    ]);
    return { seconds: readSeconds(element, 'time'), position, velocity };
  });
  const rowCount = findNumber(root, 'swathTiming/linesPerBurst');
  const list = findElements(root, 'swathTiming/burstList/burst').map((burst) => ({
    firstLineSeconds: readSeconds(burst, 'azimuthTime'),
    id: findNumber(burst, 'burstId') || undefined,
    nodeSeconds: findNumber(burst, 'azimuthAnxTime') || undefined,
    valid: readValidRect(burst, rowCount, findNumber(root, `${image}/numberOfSamples`)),
  }));
  const product = 'generalAnnotation/productInformation';
  const firstOrbit = FIRST_ORBITS[findText(root, 'adsHeader/missionId') ?? ''] ?? NaN;
  const radar: RadarGeometry = {
    orbit: { epochMs, stateVectors },
    firstLineSeconds:
      list[0]?.firstLineSeconds ?? readSeconds(root, `${image}/productFirstLineUtcTime`),
    lineIntervalSeconds: findNumber(root, `${image}/azimuthTimeInterval`),
    nearRangeMetres: (findNumber(root, `${image}/slantRangeTime`) * LIGHT_SPEED) / 2,
    // `rangePixelSpacing` is rounded to seven digits.
    rangeSpacingMetres: LIGHT_SPEED / 2 / findNumber(root, `${product}/rangeSamplingRate`),
    wavelengthMetres: LIGHT_SPEED / findNumber(root, `${product}/radarFrequency`) || undefined,
    steeringDegreesPerSecond: findNumber(root, `${product}/azimuthSteeringRate`) || undefined,
    lookSide: 'right',
    track:
      ((findNumber(root, 'adsHeader/absoluteOrbitNumber') - firstOrbit) % TRACK_COUNT) + 1 ||
      undefined,
    bursts: list.length > 0 ? { rowCount, list } : undefined,
  };
  // The annotation does not state the bistatic reference range, but the times of its grid imply it.
  const ranges = findElements(root, 'geolocationGrid/geolocationGridPointList/geolocationGridPoint')
    .map((point) => {
      const delay =
        readSeconds(point, 'azimuthTime') - getLineSeconds(radar, findNumber(point, 'line'));
      return LIGHT_SPEED * (findNumber(point, 'slantRangeTime') / 2 - delay);
    })
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  return createRadarGeometry(
    { ...radar, bistaticRangeMetres: ranges.at(ranges.length >> 1) },
    findNumber(root, `${image}/numberOfLines`),
  );
}
