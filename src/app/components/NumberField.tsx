import { useState } from 'react';
import { AXES, type AxisPair } from '../../core/axes';
import { Field, type FieldLabel } from './Field';
import { NumberEntry, type Edit, type NumberEntryProps, type NumberRules } from './NumberEntry';

type Entry = Omit<NumberEntryProps, 'onError'>;

/** Number inputs under one label, with the first of their errors. */
export function NumberRow({ entries, ...label }: FieldLabel & { entries: readonly Entry[] }) {
  const [errors, setErrors] = useState<Record<string, string | undefined>>({});
  return (
    <Field {...label} error={Object.values(errors).find(Boolean)}>
      {entries.map((entry) => (
        <NumberEntry
          key={entry.name}
          help={label.help}
          {...entry}
          onError={(error) => setErrors((others) => ({ ...others, [entry.name]: error }))}
        />
      ))}
    </Field>
  );
}

type NumberFieldProps = FieldLabel & Omit<Entry, 'name'>;

export function NumberField({ label, unit, help, ...entry }: NumberFieldProps) {
  return <NumberRow {...{ label, unit, help }} entries={[{ ...entry, name: label }]} />;
}

interface PairFieldProps extends FieldLabel, NumberRules {
  readonly value: AxisPair;
  readonly onChange: (value: AxisPair, edit: Edit) => void;
}

/** Two inputs, named "Label, azimuth" and "Label, range". */
export function PairField({ label, unit, help, value, onChange, ...rules }: PairFieldProps) {
  const entries = AXES.map((axis): Entry => ({
    ...rules,
    name: `${label}, ${axis}`,
    value: value[axis],
    onChange: (next, edit) => onChange({ ...value, [axis]: next }, edit),
  }));
  return <NumberRow {...{ label, unit, help, entries }} />;
}
