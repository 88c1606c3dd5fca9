import { z } from 'zod';
import { InputError, getErrorMessage } from '../../core/errors';
import { PARAM_NAMES, PARAM_TABLE, type ParamName, type Params } from '../../model/parameter-table';
import { DEFAULT_PARAMS, parseParams, VERSION_1_DEFAULTS } from '../../model/parameters';
import { SAMPLE_NAMES, type SampleName } from '../../simulate/sample-list';
import { DEFAULT_LAYERS, layersSchema, type Layers } from '../store/layers';
import { DEFAULT_VIEW, viewSchema, type View } from '../store/view';

/** What the page's address holds, after the `#`, which is never sent to a server. */
export interface Link {
  readonly params: Params;
  readonly view: View;
  readonly layers: Layers;
  readonly sample?: SampleName;
}

/** Version 2 has another default method. */
const VERSION = 2;
const MAX_LINK = 20_000;

const lookSchema = z.object({
  view: viewSchema,
  layers: layersSchema,
  sample: z.enum(SAMPLE_NAMES).optional(),
});

function formatLinkParam(value: Params[ParamName]): string {
  return typeof value === 'object' ? `${value.azimuth},${value.range}` : String(value);
}

/** Anything that is not plainly a number stays text, so that the check names it. A + arrives as a space. */
const parseOptionalNumber = (text: string) =>
  /^-?\d+(\.\d+)?(e-?\d+)?$/.test(text.trim()) ? Number(text) : text;

function readParam(name: ParamName, text: string): unknown {
  switch (PARAM_TABLE[name].kind) {
    case 'pair': {
      const [azimuth, range = azimuth, ...extra] = text.split(',').map(parseOptionalNumber);
      return extra.length > 0 ? text : { azimuth, range };
    }
    case 'switch':
      return text === 'true' || (text === 'false' ? false : text);
    default:
      return parseOptionalNumber(text);
  }
}

/** Only what differs from the defaults, so the address of an untouched page is bare. */
export function writeLink({ params, view, layers, sample }: Link): string {
  const { camera } = view;
  const omitDefault = (value: string, defaultValue: string) =>
    value === defaultValue ? undefined : value;
  const fields = {
    sample,
    ...Object.fromEntries(
      PARAM_NAMES.map((name) => [
        name,
        omitDefault(formatLinkParam(params[name]), formatLinkParam(DEFAULT_PARAMS[name])),
      ]),
    ),
    view: omitDefault(view.projection, DEFAULT_VIEW.projection),
    camera:
      camera && [camera.x, camera.y, camera.zoom].map((value) => Number(value.toFixed(3))).join(),
    layers: omitDefault(layers.visible.join(), DEFAULT_LAYERS.visible.join()),
    styles: omitDefault(JSON.stringify(layers.styles), '{}'),
  };
  const given = Object.entries(fields).filter(
    (field): field is [string, string] => field[1] !== undefined,
  );
  if (given.length === 0) return '';
  return new URLSearchParams([['v', String(VERSION)], ...given]).toString().replaceAll('%2C', ',');
}

/** Throws if any part is not usable. What it leaves out takes its default. */
export function readLink(text: string): Link {
  if (text.length > MAX_LINK) throw new InputError(`It is over ${MAX_LINK} characters long.`);
  const { v, sample, view, camera, layers, styles, ...others } = Object.fromEntries(
    new URLSearchParams(text),
  );
  if (v !== undefined && v !== '1' && v !== String(VERSION))
    throw new InputError('It was made by a newer Driftscope.');
  const params = parseParams(
    Object.fromEntries(
      Object.entries({ ...(v === '1' && VERSION_1_DEFAULTS), ...others }).map(([key, value]) => {
        const name = PARAM_NAMES.find((known) => known === key);
        return [key, name ? readParam(name, value) : value];
      }),
    ),
  );
  const [x, y, zoom] = camera?.split(',').map(parseOptionalNumber) ?? [];
  const look = lookSchema.safeParse({
    sample,
    view: {
      projection: view ?? DEFAULT_VIEW.projection,
      camera: camera === undefined ? undefined : { x, y, zoom },
    },
    layers: {
      visible:
        layers === undefined
          ? DEFAULT_LAYERS.visible
          : [...new Set(layers.split(',').filter(Boolean))],
      styles: readStyles(styles ?? '{}'),
    },
  });
  if (look.success) return { params, ...look.data };
  const [{ path, message }] = look.error.issues;
  throw new InputError(`Its ${path.join('.')} is not usable (${message}).`);
}

function readStyles(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new InputError('Its layer styles are cut short or damaged.', { cause });
  }
}

/** `readLink` for the link in the project file `fileName`. */
export function readProjectLink(fileName: string, text: string): Link {
  try {
    return readLink(text);
  } catch (cause) {
    throw new InputError(
      `${fileName} holds a view that cannot be used. ${getErrorMessage(cause)}`,
      { cause },
    );
  }
}
