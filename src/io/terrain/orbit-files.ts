// Sentinel-1's precise and restituted orbit files (`.EOF`), which replace the orbit in a header.
import { InputError } from '../../core/errors';
import {
  createOrbitInterpolator,
  createRadarGeometry,
  describeOrbitGap,
} from '../../geometry/orbit';
import type { Orbit, RadarGeometry, Vector3 } from '../../model/radar-geometry';
import type { RasterInfo } from '../../model/raster';
import { parseDate, parseSecondsSince } from '../headers/dates';
import { readText } from '../headers/text';
import { READER_LIMITS } from '../limits';
import type { FileSet } from '../sources/file-set';
import { getBaseName, joinPath } from '../sources/paths';
import { isOrbitFileName } from './file-names';

/** An orbit file lies within metres of the orbit in a header, unless it is another satellite's. */
const MAX_ORBIT_DISTANCE_METRES = 1000;
/** Most accurate first. Files of other names come last. */
const ORBIT_TYPES = ['POEORB', 'MOEORB', 'RESORB'];
const HOUR_MS = 3_600_000;

/** Whether the validity period in the name of a file, if it has one, includes `timeMs`. */
function isValidAt(path: string, timeMs: number): boolean {
  const times = /_V(\d{8}T\d{6})_(\d{8}T\d{6})/.exec(getBaseName(path))?.slice(1) ?? [];
  const [start, end] = times.map((time) =>
    Date.parse(parseDate(time.replace(/(....)(..)(..)T(..)(..)/, '$1 $2 $3 $4 $5 ')) ?? ''),
  );
  return !(timeMs < start - HOUR_MS || timeMs > end + HOUR_MS);
}

async function listOrbitFiles(files: FileSet, timeMs: number): Promise<string[]> {
  const paths: string[] = [];
  const queue = [...files.given];
  for (const path of queue) {
    // A named file is always read, so that the error can state the times that it covers.
    const kind = await files.getKind(path);
    if (kind !== 'directory') paths.push(path);
    else {
      const names = (await files.list(path)).filter(
        (name) => isOrbitFileName(name) && isValidAt(name, timeMs),
      );
      queue.push(...names.map((name) => joinPath(path, name)));
    }
  }
  const getRank = (path: string) => ORBIT_TYPES.findIndex((type) => path.includes(type)) >>> 0;
  return paths.sort(
    (a, b) =>
      Number(isValidAt(b, timeMs)) - Number(isValidAt(a, timeMs)) || getRank(a) - getRank(b),
  );
}

async function readOrbitFile(files: FileSet, path: string, epochMs: number): Promise<Orbit> {
  const source = await files.open(path);
  const records = (await readText(source, READER_LIMITS.xmlHeaderBytes)).split('<OSV>').slice(1);
  if (records.length === 0)
    throw new InputError(
      `${source.name} is not a Sentinel-1 orbit file: it has no <OSV> state vector.`,
    );
  const stateVectors = records.map((record) => {
    const fields = new Map(
      record.matchAll(/<(\w+)[^<>]*>([^<]+)<\//g).map(([, tag, text]) => [tag, text]),
    );
    const readVector = (prefix: string): Vector3 => {
      const [x, y, z] = ['X', 'Y', 'Z'].map((axis) => Number(fields.get(prefix + axis)));
      return [x, y, z];
    };
    return {
      seconds: parseSecondsSince(fields.get('UTC'), epochMs),
      position: readVector(''),
      velocity: readVector('V'),
    };
  });
  return { epochMs, stateVectors, fileName: source.name };
}

function measureOrbitDistance(first: Orbit, second: Orbit, seconds: number): number {
  const [a, b] = [first, second].map((orbit) => {
    const state = new Float64Array(9);
    createOrbitInterpolator(orbit)(seconds, state);
    return state;
  });
  return Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

/** The geometry of `info` with the best orbit in `files`. Throws `InputError` if none fits it. */
export async function replaceOrbit(files: FileSet, info: RasterInfo): Promise<RadarGeometry> {
  const { name, radar, height } = info;
  if (!radar)
    throw new InputError(
      `${name} has no line timing in its header, so an orbit file cannot be applied to it.`,
    );
  const { epochMs } = radar.orbit;
  const timeMs = epochMs + 1000 * radar.firstLineSeconds;
  let firstReason: string | undefined;
  for (const path of await listOrbitFiles(files, timeMs)) {
    if (firstReason && !isValidAt(path, timeMs)) break;
    const orbit = await readOrbitFile(files, path, epochMs);
    const replaced = createRadarGeometry({ ...radar, orbit }, height);
    let reason = replaced
      ? (describeOrbitGap({ ...radar, orbit }, height) ?? describeOrbitGap(replaced, height))
      : 'it has no valid state vectors';
    if (replaced && !reason) {
      const distance = describeOrbitGap(radar, height)
        ? 0
        : measureOrbitDistance(radar.orbit, replaced.orbit, radar.firstLineSeconds);
      if (distance < MAX_ORBIT_DISTANCE_METRES) return replaced;
      reason = `it lies ${Math.round(distance / 1000)} km from the orbit in the header, so it is another satellite's`;
    }
    firstReason ??= `The orbit ${orbit.fileName} does not cover ${name}: ${reason}.`;
  }
  throw new InputError(
    firstReason ??
      `No orbit file in ${files.given.map(getBaseName).join(', ')} covers ${name}, acquired at ${new Date(timeMs).toISOString()}.`,
  );
}
