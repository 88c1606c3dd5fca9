import { Input, Popover, Stack } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { Pencil } from 'lucide-react';
import { useState } from 'react';
import { AXES, type Axis, type AxisPair } from '../../../core/axes';
import { isGeocoded } from '../../../geometry/units';
import { formatAcquisitionTime } from '../../../model/acquisition-time';
import {
  INCIDENCE_LIMITS,
  readMetadata,
  SPACING_LIMITS,
  type MetadataOverrides,
} from '../../../geometry/metadata-overrides';
import type { RasterInfo, ImageRole } from '../../../model/raster';
import { Field } from '../../components/Field';
import { IconButton } from '../../components/IconButton';
import { NumberField } from '../../components/NumberField';
import { Hint } from '../../components/Note';
import { app } from '../../app';
import { getOtherSlot, resolveInfo } from '../../../model/acquisition';
import { overrideImageMetadata, overrideInfo } from './metadata';
import { selectAcquisition } from '../../store/project';

interface EditorProps {
  readonly slot: ImageRole;
  readonly info: RasterInfo;
}

const SPACING_LABELS = { azimuth: 'Azimuth spacing', range: 'Range spacing' };

const MAX_FLOAT32 = 3.4028235e38;

/** A pair shares these, so the other image gets the value too, unless it has a different one. */
function editSharedValue<Key extends 'spacing' | 'incidence' | 'nodata'>(
  slot: ImageRole,
  key: Key,
  value: MetadataOverrides[Key],
) {
  const [ownValue, otherValue] = [slot, getOtherSlot(slot)].map((each) => {
    const acquisition = selectAcquisition(app, each);
    return acquisition && readMetadata(resolveInfo(acquisition), each)[key];
  });
  const isShared =
    otherValue === undefined || JSON.stringify(otherValue) === JSON.stringify(ownValue);
  overrideImageMetadata(app, slot, { [key]: value });
  // Different spacings would make the pair unusable.
  if (isShared || key === 'spacing')
    overrideImageMetadata(app, getOtherSlot(slot), { [key]: value });
}

function GeometryFields({ slot, info }: EditorProps) {
  const [spacing, setSpacing] = useState<Partial<AxisPair>>(
    info.spacingMetres ?? { range: info.rangeSpacingMetres },
  );
  function editSpacing(axis: Axis, metres: number) {
    const { azimuth, range }: Partial<AxisPair> = { ...spacing, [axis]: metres };
    setSpacing({ azimuth, range });
    if (azimuth && range) editSharedValue(slot, 'spacing', { azimuth, range });
  }
  return (
    <>
      {AXES.map((axis) => (
        <NumberField
          key={axis}
          label={SPACING_LABELS[axis]}
          unit="m"
          {...SPACING_LIMITS}
          value={spacing[axis]}
          onChange={(metres) => editSpacing(axis, metres)}
        />
      ))}
      <NumberField
        label="Incidence"
        unit="°"
        {...INCIDENCE_LIMITS}
        value={info.incidenceDegrees}
        onChange={(degrees) => editSharedValue(slot, 'incidence', degrees)}
      />
      <Hint>
        Metres need both spacings, and velocity both dates. In radar geometry, give the azimuth
        spacing on the ground and the range spacing in slant range; the incidence turns it into
        ground range.
      </Hint>
    </>
  );
}

function DateFields({ slot, info }: EditorProps) {
  // Local state, because an input is empty while it is being retyped.
  const [draft, setDraft] = useState(() => {
    const [date = '', time = ''] = info.date ? formatAcquisitionTime(info.date).split('T') : [];
    return { date, time: time.replace('Z', '') };
  });
  function editDate({ date, time }: typeof draft) {
    setDraft({ date, time });
    if (date)
      overrideImageMetadata(app, slot, { [`${slot}Date`]: time ? `${date}T${time}` : date });
    else overrideInfo(app, slot, { date: undefined });
  }
  return (
    <>
      <Field label="Date" unit="UTC">
        <Input
          type="date"
          aria-label="Date"
          max="9999-12-31"
          defaultValue={draft.date}
          onChange={({ currentTarget: { value } }) => editDate({ ...draft, date: value })}
        />
      </Field>
      <Field label="Time" unit="UTC" help="Optional for two images of one track.">
        <Input
          type="time"
          aria-label="Time"
          defaultValue={draft.time.slice(0, 5)}
          onChange={({ currentTarget: { value } }) => editDate({ ...draft, time: value })}
        />
      </Field>
    </>
  );
}

function NoDataField({ slot, info }: EditorProps) {
  function editNoData(value: number) {
    if (!Number.isNaN(value)) return editSharedValue(slot, 'nodata', value);
    for (const each of [slot, getOtherSlot(slot)]) {
      const image = selectAcquisition(app, each);
      if (image && resolveInfo(image).noData === info.noData)
        overrideInfo(app, each, { noData: image.fileInfo.noData });
    }
  }
  return (
    <NumberField
      label="No-data"
      help="A fill value that the header does not declare. It applies to the next run."
      placeholder="none"
      min={-MAX_FLOAT32}
      max={MAX_FLOAT32}
      blank={NaN}
      value={Number.isFinite(info.noData) ? info.noData : undefined}
      onChange={editNoData}
    />
  );
}

function MetadataForm({ slot, info }: EditorProps) {
  return (
    <Stack gap={8}>
      <DateFields slot={slot} info={info} />
      {isGeocoded(info) ? (
        <Hint>The spacing comes from the image’s coordinates.</Hint>
      ) : (
        <GeometryFields slot={slot} info={info} />
      )}
      <NoDataField slot={slot} info={info} />
    </Stack>
  );
}

/** Overrides the metadata in the files. */
export function MetadataEditor(props: EditorProps) {
  const [isOpen, { toggle, close }] = useDisclosure();
  return (
    <Popover
      opened={isOpen}
      onDismiss={close}
      width={310}
      position="right-start"
      offset={66}
      shadow="md"
      trapFocus
      returnFocus
    >
      <Popover.Target>
        <IconButton
          size={22}
          icon={Pencil}
          label={`Edit the ${props.slot}’s date and spacing`}
          onClick={toggle}
        />
      </Popover.Target>
      <Popover.Dropdown p={12}>
        <MetadataForm {...props} />
      </Popover.Dropdown>
    </Popover>
  );
}
