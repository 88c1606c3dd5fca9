import { Button } from '@mantine/core';
import { formatPair } from '../../../core/format';
import type { Conversion } from '../../../geometry/conversion';
import { describeIntervalAssumption } from '../../../geometry/time-interval';
import {
  computeIntervalDays,
  isGeocoded,
  validateUnit,
  UNITS,
  type Scene,
} from '../../../geometry/units';
import { setFold, showTab } from '../../store/layout';
import { ChoiceField } from '../../components/ChoiceField';
import { Hint, Note } from '../../components/Note';
import { Section } from '../../components/Section';
import { PointsTable } from './PointsTable';
import { app, useApp } from '../../app';
import { selectConversion, selectUnits, setUnits } from './conversion';
import { selectDisplayedFields } from '../quality/postprocessing';
import type { RunRecord } from '../../../model/run-record';
import { type MotionName, type ReferenceOffsetName, UNIT_NAMES } from '../../../model/unit-choice';

export const REFERENCE_OFFSET_CHOICES: readonly { value: ReferenceOffsetName; label: string }[] = [
  { value: 'median', label: 'The scene’s median' },
  { value: 'stable-ground', label: 'Stable ground' },
  { value: 'motion', label: 'It is real motion' },
];

const MOTION_CHOICES: readonly { value: MotionName; label: string }[] = [
  { value: 'surface-parallel', label: 'Along the surface' },
  { value: 'horizontal', label: 'Horizontal' },
];

function describeConversion(scene: Scene, { unit, zero, zeroPx, motion }: Conversion): string {
  const days = Math.abs(computeIntervalDays(scene) ?? NaN);
  return [
    motion
      ? 'Toward true north and east, from each window’s geometry.'
      : isGeocoded(scene.reference) && 'Toward true north and east.',
    UNITS[unit].perMetrePerDay && `On the ground, over ${Number(days.toPrecision(4))} days.`,
    UNITS[unit].perMetrePerDay && describeIntervalAssumption(scene),
    zero && zero !== 'motion' && `${formatPair(zeroPx, 2)} px is subtracted.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function showImages(): void {
  showTab('setup');
  setFold('Images', true);
}

function UnitFields({ scene, conversion }: { scene: RunRecord; conversion: Conversion }) {
  const { unit, zero, motion = 'surface-parallel' } = useApp(selectUnits);
  const lacksMetadata = validateUnit(scene, unit) !== undefined;
  const unitNames = UNIT_NAMES.filter(
    (name) => name === unit || name !== 'slant-m' || !isGeocoded(scene.reference),
  );
  const suggestedFix = lacksMetadata
    ? { label: 'Enter metadata', run: showImages }
    : zero === 'stable-ground' && { label: 'Mark stable ground', run: () => showTab('quality') };
  const explanation = conversion.unit !== 'px' && describeConversion(scene, conversion);
  return (
    <>
      <ChoiceField
        label="Unit"
        help="For layers, readouts, GeoTIFF and CSV. Exports always hold pixels too."
        value={unit}
        choices={unitNames.map((value) => ({ value, label: UNITS[value].label }))}
        onChange={(next) => setUnits(app, { unit: next })}
      />
      {unit !== 'px' && !lacksMetadata && (
        <ChoiceField<ReferenceOffsetName | 'unset'>
          label="Reference offset"
          help="The offset of stationary ground. It is subtracted from metres and velocity, never from pixels."
          value={zero ?? 'unset'}
          choices={[
            { value: 'unset', label: conversion.bulkShift ? 'Choose…' : 'As measured' },
            ...REFERENCE_OFFSET_CHOICES,
          ]}
          onChange={(next) => setUnits(app, { zero: next === 'unset' ? undefined : next })}
        />
      )}
      {conversion.motion && scene.ground?.heightByRow && (
        <ChoiceField
          label="Motion"
          help="Two offsets give east, north and up only under this assumption."
          value={motion}
          choices={MOTION_CHOICES}
          onChange={(next) => setUnits(app, { motion: next })}
        />
      )}
      {conversion.withheld && (
        <Note
          level="warning"
          action={
            suggestedFix && (
              <Button size="compact-xs" onClick={suggestedFix.run}>
                {suggestedFix.label}
              </Button>
            )
          }
        >
          {conversion.withheld} Pixels are shown instead.
        </Note>
      )}
      {explanation && <Hint>{explanation}</Hint>}
    </>
  );
}

/** The unit of the displayed offsets and, for a list of points, their values in it. */
export function UnitsPanel() {
  const record = useApp((store) => selectDisplayedFields(store)?.record);
  const conversion = useApp(selectConversion);
  if (!record || !conversion) return null;
  return (
    <>
      <Section title="Units" summary={UNITS[conversion.unit].label}>
        <UnitFields scene={record} conversion={conversion} />
      </Section>
      {record.layout.kind === 'points' && <PointsTable conversion={conversion} />}
    </>
  );
}
