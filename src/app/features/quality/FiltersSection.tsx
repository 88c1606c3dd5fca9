import { Tooltip, Group, Switch, Text } from '@mantine/core';
import { RotateCcw } from 'lucide-react';
import { useState, type ReactNode, useMemo } from 'react';
import { formatCount } from '../../../core/format';
import { hasPostprocessing } from '../../../model/postprocess-options';
import { computeWeakThreshold } from '../../../model/significance';
import { hasSignificance } from '../../../postprocess/postprocess';
import { app, useApp } from '../../app';
import { IconButton } from '../../components/IconButton';
import { NumberEntry, type NumberRules, type Edit } from '../../components/NumberEntry';
import { Section } from '../../components/Section';
import { FILTERS, type Filter } from './filter-table';
import {
  type ProcessedRun,
  clearPostprocess,
  selectPostprocess,
  setPostprocess,
} from './postprocessing';
import classes from './quality.module.css';

interface FilterRowProps extends NumberRules {
  readonly label: string;
  readonly help: string;
  readonly value: number | undefined;
  readonly onChange: (value: number, edit: Edit) => void;
  /** Absent while the filter is off. */
  readonly removed?: number;
  /** The label, with its switch or button. */
  readonly children: ReactNode;
}

function FilterRow({ label, help, removed, children, ...entry }: FilterRowProps) {
  const [error, setError] = useState<string>();
  return (
    <Tooltip label={help} position="right" offset={18} openDelay={500}>
      <div className={classes.filter} data-off={removed === undefined || undefined}>
        {children}
        <NumberEntry
          {...entry}
          min={0}
          name={`${label} threshold`}
          help={help}
          onError={setError}
        />
        <output aria-label={`Removed by ${label}`} aria-live="off">
          {removed !== undefined && formatCount(removed)}
        </output>
        {error && <span role="alert">{error}</span>}
      </div>
    </Tooltip>
  );
}

function SignificanceRow({ run: { record }, processed }: ProcessedRun) {
  const activeValue = useApp(selectPostprocess).minSignificance;
  const defaultValue = Number(computeWeakThreshold(record.params).toFixed(2));
  const isKnown = useMemo(() => hasSignificance(record), [record]);
  if (!isKnown) return null;
  return (
    <FilterRow
      label="Significance"
      help="A window is weak if its peak is under this many standard deviations of a random match. Lowering it restores weak windows without a new run."
      value={activeValue ?? defaultValue}
      step={0.1}
      slider={{ min: 0, max: 15 }}
      removed={processed.counts.weak}
      onChange={(value, edit) =>
        setPostprocess(app, { minSignificance: value === defaultValue ? undefined : value }, edit)
      }
    >
      <Group gap={0} justify="space-between" wrap="nowrap">
        <span>Significance ≥</span>
        {activeValue !== undefined && (
          <IconButton
            icon={RotateCcw}
            label={`Reset to the run’s threshold, ${defaultValue}`}
            onClick={() => setPostprocess(app, { minSignificance: undefined })}
          />
        )}
      </Group>
    </FilterRow>
  );
}

function SwitchedRow({ filter, processedRun }: { filter: Filter; processedRun: ProcessedRun }) {
  const { name, label, rule, help, flag, max } = filter;
  const { record } = processedRun.run;
  const activeValue = useApp(selectPostprocess)[name];
  const [lastValue, setLastValue] = useState<number>();
  const threshold = useMemo(() => filter.computeThreshold(record), [filter, record]);
  const value = activeValue ?? lastValue ?? threshold?.start;
  const isUnusable = !threshold && activeValue === undefined;
  // This filter appears with the backward check.
  if (isUnusable && name === 'maxDisagreement') return null;
  return (
    <FilterRow
      label={label}
      help={help}
      value={value}
      max={max}
      step={threshold?.step}
      slider={threshold?.slider}
      disabled={isUnusable}
      removed={activeValue === undefined ? undefined : processedRun.processed.counts[flag]}
      onChange={(next, edit) => setPostprocess(app, { [name]: next }, edit)}
    >
      <Switch
        label={rule}
        aria-label={`${label} filter`}
        checked={activeValue !== undefined}
        disabled={isUnusable}
        onChange={({ currentTarget }) => {
          setLastValue(value);
          setPostprocess(app, { [name]: currentTarget.checked ? value : undefined });
        }}
      />
    </FilterRow>
  );
}

export function FiltersSection({ processedRun }: { processedRun: ProcessedRun }) {
  const { counts, flags } = processedRun.processed;
  const canClear = hasPostprocessing(useApp(selectPostprocess));
  const kept = `${formatCount(counts.ok)} of ${formatCount(flags.length)} windows kept`;
  const otherCounts = (['no-data', 'outside', 'edge', 'excluded'] as const)
    .filter((flag) => counts[flag] > 0)
    .map((flag) => `${formatCount(counts[flag])} ${flag}`);
  return (
    <Section
      title="Filters"
      summary={kept}
      actions={
        <IconButton
          icon={RotateCcw}
          label="Clear filters, regions and corrections"
          disabled={!canClear}
          onClick={() => clearPostprocess(app)}
        />
      }
    >
      <div className={`${classes.filter} ${classes.columns}`} aria-hidden>
        <span>Keep windows with</span>
        <span />
        <span>Removed</span>
      </div>
      <SignificanceRow {...processedRun} />
      {FILTERS.map((filter) => (
        <SwitchedRow key={filter.name} filter={filter} processedRun={processedRun} />
      ))}
      <Text component="output" size="xs" c="dimmed">
        {kept}
        {otherCounts.length > 0 && `. Also without offsets: ${otherCounts.join(', ')}`}.
      </Text>
    </Section>
  );
}
