import { AUTOMATIC, PARAM_TABLE, type ParamName } from '../../../model/parameter-table';
import type { AxisPair } from '../../../core/axes';
import { ChoiceField, SwitchField } from '../../components/ChoiceField';
import type { Edit, NumberRules } from '../../components/NumberEntry';
import { NumberField, NumberRow, PairField } from '../../components/NumberField';
import { app, attempt, useApp } from '../../app';
import { selectParams, setParams } from '../../store/project';

const AUTO = { placeholder: 'auto', blank: AUTOMATIC };

/** Input options in addition to the limits in `PARAM_TABLE`. */
const ENTRY_HINTS: Partial<Record<ParamName, NumberRules>> = {
  window: { slider: { min: 8, max: 512, log: true } },
  search: { slider: { min: 2, max: 128, log: true } },
  skip: { slider: { min: 1, max: 256, log: true } },
  start: AUTO,
  end: AUTO,
  count: AUTO,
};

/** The control for any parameter, built from its entry in the table. */
export function ParamField({ name }: { name: ParamName }) {
  const value = useApp((store) => selectParams(store)[name]);
  const spec = PARAM_TABLE[name];
  const labelProps = { label: spec.label, help: spec.help };
  const setValue = (next: unknown, edit?: Edit) => setParams(app, { [name]: next }, edit);
  const selectValue = (next: unknown) =>
    attempt(`${spec.label} was not changed`, () => setValue(next));

  if (spec.kind === 'switch') {
    return <SwitchField {...labelProps} value={value as boolean} onChange={selectValue} />;
  }
  if (spec.kind === 'choice') {
    return (
      <ChoiceField<string>
        {...labelProps}
        choices={spec.choices}
        value={value as string}
        onChange={selectValue}
      />
    );
  }
  const { min, max, unit } = spec;
  const numberProps = {
    ...labelProps,
    ...ENTRY_HINTS[name],
    unit,
    min,
    max,
    integer: spec.kind !== 'decimal',
  };
  return spec.kind === 'pair' ? (
    <PairField {...numberProps} value={value as AxisPair} onChange={setValue} />
  ) : (
    <NumberField {...numberProps} value={value as number} onChange={setValue} />
  );
}

/** Raw and surface oversampling in one row. */
export function OversamplingField() {
  const params = useApp(selectParams);
  const entries = (['raw', 'surface'] as const).map((suffix) => {
    const name = `${suffix}Oversampling` as const;
    const { label, help, min, max } = PARAM_TABLE[name];
    return {
      name: label,
      help,
      suffix,
      min,
      max,
      integer: true,
      value: params[name],
      ...(suffix === 'surface' && { ...AUTO, blank: 0 }),
      onChange: (factor: number) => setParams(app, { [name]: factor }),
    };
  });
  const help = entries.map((entry) => `${entry.name}: ${entry.help}`).join(' ');
  return <NumberRow label="Oversampling" help={help} entries={entries} />;
}
