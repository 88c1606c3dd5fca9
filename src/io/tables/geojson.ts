import { z } from 'zod';
import { InputError, getErrorMessage } from '../../core/errors';
import { MAX_NAME_LENGTH, POLYGON_ROLES, type PolygonRole } from '../../model/postprocess-options';

/** Collections inside collections, which the standard discourages. */
const MAX_NESTING = 8;

export type Position = readonly [x: number, y: number];

/** One feature's rings. The even-odd rule tells its parts from their holes. */
export interface Outline {
  readonly name?: string;
  readonly role?: PolygonRole;
  readonly rings: readonly (readonly Position[])[];
}

export interface Outlines {
  readonly outlines: readonly Outline[];
  /** `EPSG:n`, from the `crs` member that GDAL and QGIS write for projected layers. */
  readonly crs?: string;
}

const positionSchema = z
  .tuple([z.number(), z.number()], z.unknown())
  .transform(([x, y]): Position => [x, y]);
const polygonSchema = z.array(z.array(positionSchema).min(3));
const COORDINATE_SCHEMAS = {
  polygon: polygonSchema,
  multipolygon: z.array(polygonSchema).transform((parts) => parts.flat()),
};

const SHAPES = ['point', 'linestring', 'polygon'].flatMap((shape) => [shape, `multi${shape}`]);
const TYPES = ['featurecollection', 'feature', 'geometrycollection', ...SHAPES];

const memberSchema = z.object({
  type: z.string().trim().toLowerCase().pipe(z.enum(TYPES)),
  features: z.array(z.unknown()).optional(),
  geometries: z.array(z.unknown()).optional(),
  geometry: z.unknown().optional(),
  coordinates: z.unknown().optional(),
  properties: z.record(z.string(), z.unknown()).nullish(),
  crs: z.object({ properties: z.object({ name: z.string() }) }).nullish(),
});

function parseMember<T>(schema: z.ZodType<T>, value: unknown, jsonPath: string, name: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  const location = [jsonPath, ...path].filter((part) => part !== '').join('.') || 'its top level';
  throw new InputError(
    `${name} is not valid GeoJSON at ${location} (${message}). Export it again from your GIS.`,
  );
}

function getTextProperty(properties: Record<string, unknown>, key: string): string | undefined {
  const [, value] = Object.entries(properties).find(([name]) => name.toLowerCase() === key) ?? [];
  return typeof value === 'string' || typeof value === 'number'
    ? String(value).trim() || undefined
    : undefined;
}

function* extractOutlines(
  value: unknown,
  fileName: string,
  jsonPath: string,
  depth: number,
): Generator<Outline> {
  if (depth > MAX_NESTING) {
    throw new InputError(
      `${fileName} nests collections over ${MAX_NESTING} deep. Export it as a flat layer.`,
    );
  }
  const { type: kind, properties, ...parts } = parseMember(memberSchema, value, jsonPath, fileName);
  const getChildPath = (key: string) => (jsonPath ? `${jsonPath}.${key}` : key);
  if (kind === 'polygon' || kind === 'multipolygon') {
    const rings = parseMember(
      COORDINATE_SCHEMAS[kind],
      parts.coordinates,
      getChildPath('coordinates'),
      fileName,
    );
    if (rings.length > 0) yield { rings };
  } else if (kind === 'feature' && parts.geometry) {
    const name = getTextProperty(properties ?? {}, 'name')?.slice(0, MAX_NAME_LENGTH);
    const roleText = getTextProperty(properties ?? {}, 'role')?.toLowerCase();
    const role = POLYGON_ROLES.find((each) => each === roleText);
    if (roleText && !role) {
      throw new InputError(
        `${fileName} gives a polygon the role "${roleText.slice(0, 40)}". ` +
          `Write one of ${POLYGON_ROLES.join(', ')}, or remove that property.`,
      );
    }
    for (const outline of extractOutlines(
      parts.geometry,
      fileName,
      getChildPath('geometry'),
      depth + 1,
    )) {
      yield { ...outline, name, role };
    }
  } else {
    const key = parts.features ? 'features' : 'geometries';
    for (const [index, child] of (parts[key] ?? []).entries()) {
      yield* extractOutlines(child, fileName, getChildPath(`${key}.${index}`), depth + 1);
    }
  }
}

/** The polygons of a GeoJSON text. Points and lines are skipped. */
export function parseGeoJson(fileName: string, text: string): Outlines {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (cause) {
    throw new InputError(
      `${fileName} is not JSON (${getErrorMessage(cause)}). Export the layer as GeoJSON.`,
      { cause },
    );
  }
  return readOutlines(fileName, json);
}

/** The polygons of a parsed GeoJSON value. */
export function readOutlines(fileName: string, json: unknown): Outlines {
  const outlines = [...extractOutlines(json, fileName, '', 0)];
  if (outlines.length === 0) {
    throw new InputError(
      `${fileName} holds no polygon. Export a polygon layer; points and lines enclose no ground.`,
    );
  }
  const crsName = memberSchema.parse(json).crs?.properties.name;
  if (crsName === undefined || /CRS:?84$|\b4326$/i.test(crsName)) return { outlines };
  const code = /EPSG\b.*?(\d+)$/i.exec(crsName)?.[1];
  return { outlines, crs: code ? `EPSG:${code}` : crsName };
}
