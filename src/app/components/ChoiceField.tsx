import { NativeSelect, Switch } from '@mantine/core';
import { Field, type FieldLabel } from './Field';

interface ChoiceFieldProps<Choice extends string> extends FieldLabel {
  readonly value: Choice;
  readonly choices: readonly (Choice | { value: Choice; label: string; disabled?: boolean })[];
  readonly onChange: (choice: Choice) => void;
}

export function ChoiceField<Choice extends string>(props: ChoiceFieldProps<Choice>) {
  const { value, choices, onChange, ...label } = props;
  return (
    <Field {...label}>
      <NativeSelect
        aria-label={label.label}
        aria-description={label.help}
        data={[...choices]}
        value={value}
        onChange={(event) => onChange(event.currentTarget.value as Choice)}
      />
    </Field>
  );
}

interface SwitchFieldProps extends FieldLabel {
  readonly value: boolean;
  readonly onChange: (value: boolean) => void;
}

export function SwitchField({ value, onChange, ...label }: SwitchFieldProps) {
  return (
    <Field {...label}>
      <Switch
        aria-label={label.label}
        aria-description={label.help}
        checked={value}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
    </Field>
  );
}
