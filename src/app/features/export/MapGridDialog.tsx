import { Button, Group, Modal, Stack, TextInput } from '@mantine/core';
import { useState } from 'react';
import { getErrorMessage } from '../../../core/errors';
import { assertMapSystem } from '../../../geometry/map-projection';
import {
  normaliseCrs,
  parseBbox,
  POSTING_LIMITS,
  type GeocodeOptions,
} from '../../../model/geocode-options';
import { app } from '../../app';
import { ChoiceField } from '../../components/ChoiceField';
import { Field, type FieldLabel } from '../../components/Field';
import { Note } from '../../components/Note';
import { editProject, selectPair } from '../../store/project';

const TEXT_FIELDS = {
  crs: {
    label: 'Coordinate system',
    help: 'An EPSG code, a PROJ string or WKT.',
    placeholder: 'UTM or polar',
  },
  posting: {
    label: 'Posting',
    unit: 'm',
    help: 'The size of a cell.',
    placeholder: 'About one skip',
  },
  bbox: {
    label: 'Bounding box',
    help: 'XMIN YMIN XMAX YMAX, in the coordinate system’s units.',
    placeholder: 'The footprint',
  },
} satisfies Record<string, FieldLabel & { placeholder: string }>;
type Texts = Record<keyof typeof TEXT_FIELDS, string>;

/** Throws for a text that is neither empty nor valid. */
async function parseOptions(texts: Texts, axes: GeocodeOptions['axes']): Promise<GeocodeOptions> {
  const { min, max } = POSTING_LIMITS;
  const posting = texts.posting.trim() ? Number(texts.posting) : undefined;
  if (posting !== undefined && !(posting >= min && posting <= max))
    throw new Error(`The posting must be a number from ${min} to ${max}, not “${texts.posting}”.`);
  const bbox = parseBbox(texts.bbox);
  if (!bbox && texts.bbox.trim())
    throw new Error(`The bounding box must be four numbers, not “${texts.bbox}”.`);
  const options = { crs: normaliseCrs(texts.crs) || undefined, posting, bbox, axes };
  await assertMapSystem(options);
  return options;
}

function MapGridForm({ onClose }: { onClose: () => void }) {
  const {
    crs = '',
    posting = '',
    bbox = [],
    axes: savedAxes = 'true',
  } = selectPair(app).geocode ?? {};
  const [texts, setTexts] = useState<Texts>({
    crs,
    posting: String(posting),
    bbox: bbox.join(' '),
  });
  const [axes, setAxes] = useState(savedAxes);
  const [error, setError] = useState<string>();
  async function save(): Promise<void> {
    editProject(app, { geocode: await parseOptions(texts, axes) });
    onClose();
  }
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        save().catch((cause: unknown) => setError(getErrorMessage(cause)));
      }}
    >
      <Stack gap="xs">
        {(['crs', 'posting', 'bbox'] as const).map((key) => {
          const { placeholder, ...label } = TEXT_FIELDS[key];
          return (
            <Field key={key} {...label}>
              <TextInput
                aria-label={label.label}
                aria-description={label.help}
                placeholder={placeholder}
                maxLength={10_000}
                value={texts[key]}
                onChange={(event) => setTexts({ ...texts, [key]: event.currentTarget.value })}
              />
            </Field>
          );
        })}
        <ChoiceField
          label="Axes"
          help="Grid axes follow the map’s x and y in its own scale, as ITS_LIVE’s vx and vy do."
          value={axes}
          choices={[
            { value: 'true', label: 'True east, north' },
            { value: 'grid', label: 'Grid' },
          ]}
          onChange={setAxes}
        />
        {error && <Note level="warning">{error}</Note>}
        <Group justify="flex-end">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="filled">
            Save
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

/** The grid of the pair's geocoded exports. */
export function MapGridDialog({ isOpen, onClose }: { isOpen: boolean; onClose: () => void }) {
  return (
    <Modal opened={isOpen} onClose={onClose} title="Map grid">
      <MapGridForm onClose={onClose} />
    </Modal>
  );
}
