import { Anchor, Button, Checkbox, Group, Table, Text } from '@mantine/core';
import { FilePlus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { AXES, type AxisPair } from '../../../core/axes';
import { formatCount, formatFixed } from '../../../core/format';
import { isRawPair } from '../../../geometry/alignment';
import { computeIntervalDays, UNITS } from '../../../geometry/units';
import { labelComponents, type NetworkRule } from '../../../model/stack';
import { UNIT_NAMES, type ReferenceOffsetName, type UnitChoice } from '../../../model/unit-choice';
import { app, useApp, useTasks } from '../../app';
import { ChoiceField } from '../../components/ChoiceField';
import { IconButton } from '../../components/IconButton';
import { Hint, Note } from '../../components/Note';
import { NumberField } from '../../components/NumberField';
import { Section } from '../../components/Section';
import { usePagination } from '../../components/use-pagination';
import { editProject, selectHasPair, selectPairId, selectStack } from '../../store/project';
import { chooseStackFiles } from '../images/choose-files';
import { ReopenNote } from '../project/ReopenNote';
import { startRun } from '../runs/runs';
import { TerrainSection } from '../terrain/TerrainSection';
import { REFERENCE_OFFSET_CHOICES } from '../units/UnitsPanel';
import { formatGoodFraction, tunePair } from './NetworkPlot';
import { closeStack } from './open-stack';
import {
  editNetwork,
  formatDay,
  formatPairDays,
  selectStackRuns,
  selectStackSettings,
  selectStackView,
  setDateIncluded,
  setPairIncluded,
  type StackView,
} from './stack';
import classes from './stack.module.css';
import { selectInversionError, selectPairSummaries, selectTimeSeries } from './time-series';

const ROWS_PER_PAGE = 25;
const MAX_NOTES = 20;

const RULE_CHOICES = [
  { value: 'sequential', label: 'The next dates' },
  { value: 'days', label: 'Within some days' },
  { value: 'single', label: 'One reference' },
] as const;

function NetworkSection({ view: { images, pairs, network } }: { view: StackView }) {
  const { rule, addedPairIds, droppedPairIds, droppedDateIds } = network;
  const included = pairs.filter(({ isIncluded }) => isIncluded);
  const labels = labelComponents(images.length, included);
  const kept = [...images.keys()].filter((index) => !droppedDateIds.includes(images[index].id));
  const [, ...detached] = [...Map.groupBy(kept, (index) => labels[index]).values()].sort(
    (a, b) => b.length - a.length,
  );
  function setKind(kind: NetworkRule['kind']): void {
    const gaps = images
      .slice(2)
      .map(({ info }, index) =>
        computeIntervalDays({ reference: images[index].info, secondary: info })!,
      );
    const count = kind === 'days' ? Math.max(1, ...gaps.map(Math.round)) : 3;
    editNetwork(app, { rule: kind === 'single' ? { kind } : { kind, count } });
  }
  return (
    <Section title="Network" summary={`${formatCount(included.length)} pairs`}>
      <ChoiceField
        label="Pair each date with"
        help="One reference forms no loop, so a wrong pair cannot be detected."
        value={rule.kind}
        choices={RULE_CHOICES}
        onChange={setKind}
      />
      {rule.kind !== 'single' && (
        <NumberField
          label={rule.kind === 'days' ? 'Days' : 'Next dates'}
          min={1}
          max={rule.kind === 'days' ? 99_999 : 100}
          value={rule.count}
          onChange={(count, edit) => editNetwork(app, { rule: { ...rule, count } }, edit)}
        />
      )}
      {detached.length > 0 && (
        <Note level="warning">
          No pair connects{' '}
          {detached
            .flat()
            .map((index) => formatDay(images[index]))
            .join(', ')}{' '}
          to the other dates, so there will be no value there.
        </Note>
      )}
      {addedPairIds.length + droppedPairIds.length > 0 && (
        <Group justify="space-between">
          <Hint>You have added or dropped pairs.</Hint>
          <Button
            size="compact-xs"
            onClick={() => editNetwork(app, { addedPairIds: [], droppedPairIds: [] })}
          >
            Reset
          </Button>
        </Group>
      )}
    </Section>
  );
}

function setStackUnits(changes: Partial<UnitChoice>): void {
  const units = { ...selectStackSettings(app).units, ...changes };
  editProject(app, { units }, { pairId: selectStack(app)?.settingsPairId });
}

function SeriesSection() {
  const { unit, zero } = useApp((store) => selectStackSettings(store).units);
  const series = useApp(selectTimeSeries);
  if (!useApp(selectPairSummaries)) return null;
  return (
    <Section title="Unit and reference offset">
      <ChoiceField
        label="Unit"
        help="A velocity unit is that of the mean velocity; displacements are then in metres."
        value={unit}
        choices={UNIT_NAMES.map((value) => ({ value, label: UNITS[value].label }))}
        onChange={(next) => setStackUnits({ unit: next })}
      />
      <ChoiceField<ReferenceOffsetName | 'unset'>
        label="Reference offset"
        help="What gives the misregistration that is subtracted from each date."
        value={zero ?? 'unset'}
        choices={[{ value: 'unset', label: 'Stable ground, if any' }, ...REFERENCE_OFFSET_CHOICES]}
        onChange={(next) => setStackUnits({ zero: next === 'unset' ? undefined : next })}
      />
      {series?.withheld && <Note level="warning">{series.withheld} Pixels are shown instead.</Note>}
      {series && (
        <Hint>
          Displacements count from {series.dates[series.originIndex].date.slice(0, 10)}. The
          misregistration of each date is {series.isRegistered ? '' : 'not '}subtracted.
        </Hint>
      )}
    </Section>
  );
}

interface Row {
  readonly id: string;
  readonly name: string;
  readonly content?: ReactNode;
  readonly status?: ReactNode;
  readonly shift?: AxisPair;
  readonly isIncluded: boolean;
}

interface MemberTableProps {
  readonly headings: readonly [string, string];
  readonly rows: readonly Row[];
  readonly onInclude: typeof setDateIncluded;
}

/** Dates or pairs, each with its misregistration and a box that drops it. */
function MemberTable({ headings, rows, onInclude }: MemberTableProps) {
  const selectedId = useApp(selectPairId);
  const { start, end, control } = usePagination(rows.length, ROWS_PER_PAGE);
  return (
    <>
      <Table className={classes.table} horizontalSpacing={2}>
        <Table.Thead>
          <Table.Tr>
            <Table.Th>{headings[0]}</Table.Th>
            <Table.Th>{headings[1]}</Table.Th>
            <Table.Th colSpan={2} title="The misregistration in azimuth and range">
              Shift, px
            </Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.slice(start, end).map(({ id, name, content = name, status, shift, isIncluded }) => (
            <Table.Tr key={id} aria-current={id === selectedId}>
              <Table.Th scope="row">
                <Group gap={6} wrap="nowrap">
                  <Checkbox
                    aria-label={`Use ${name}`}
                    checked={isIncluded}
                    onChange={() => onInclude(app, id, !isIncluded)}
                  />
                  {content}
                </Group>
              </Table.Th>
              <Table.Td>{status}</Table.Td>
              {AXES.map((axis) => (
                <Table.Td key={axis} w={40}>
                  {formatFixed(shift?.[axis] ?? NaN, 2)}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      {control}
    </>
  );
}

function DatesSection({ view: { images, network } }: { view: StackView }) {
  const series = useApp(selectTimeSeries);
  const sources = useTasks(({ stackSources }) => stackSources);
  const rows = images.map((image): Row => {
    const summary = series?.dates.find(({ date }) => date === image.info.date);
    const isIncluded = !network.droppedDateIds.includes(image.id);
    const status = !isIncluded ? 'dropped' : !sources.has(image.id) ? 'not open' : summary && 'ok';
    return {
      id: image.id,
      name: formatDay(image),
      content: <span title={image.info.name}>{formatDay(image)}</span>,
      status: summary?.flag ? (
        <Text span inherit c="red.4">
          {summary.flag}
        </Text>
      ) : (
        status
      ),
      shift: summary?.misregistration,
      isIncluded,
    };
  });
  const actions = (
    <>
      <IconButton icon={FilePlus} label="Add dates" onClick={chooseStackFiles} />
      <IconButton icon={X} label="Close the stack" onClick={() => closeStack(app)} />
    </>
  );
  return (
    <Section title="Dates" summary={formatCount(images.length)} actions={actions}>
      <MemberTable headings={['Date', 'Status']} rows={rows} onInclude={setDateIncluded} />
    </Section>
  );
}

function PairsSection({ view: { images, pairs } }: { view: StackView }) {
  const summaries = useApp(selectPairSummaries);
  const canRun = useApp((store) => selectHasPair(store) && !store.tasks.getState().activeRun);
  const rows = pairs.map((pair): Row => {
    const [name, summary] = [formatPairDays(images, pair), summaries?.get(pair.id)];
    return {
      ...pair,
      name,
      content: (
        <Anchor component="button" inherit onClick={() => tunePair(pair)}>
          {name}
        </Anchor>
      ),
      status: summary && formatGoodFraction(summary.goodFraction),
      shift: summary?.misregistration,
    };
  });
  return (
    <Section title="Pairs" summary={formatCount(pairs.length)} defaultOpen={false}>
      <MemberTable headings={['Pair', 'Good']} rows={rows} onInclude={setPairIncluded} />
      <Button disabled={!canRun} onClick={() => void startRun(app)}>
        Run only the selected pair
      </Button>
    </Section>
  );
}

function StackNotes({ view }: { view: StackView }) {
  const errors = useTasks(({ stackErrors }) => stackErrors);
  const notes = [...new Set([...errors, ...view.notes])];
  if (notes.length === 0) return null;
  return (
    <Section title="Left out" summary={formatCount(notes.length)}>
      {notes.slice(0, MAX_NOTES).map((note) => (
        <Note key={note} level="warning">
          {note}
        </Note>
      ))}
      {notes.length > MAX_NOTES && <Hint>And {formatCount(notes.length - MAX_NOTES)} more.</Hint>}
    </Section>
  );
}

export function StackPanel() {
  const view = useApp(selectStackView);
  const hasPair = useApp(selectHasPair);
  const holdsSettings = useApp(
    (store) => selectStack(store)?.settingsPairId === selectPairId(store),
  );
  if (!view) return null;
  const isRaw = isRawPair({ reference: view.images[0].info, secondary: view.images[1].info });
  return (
    <>
      {(!hasPair || !holdsSettings) && (
        <Section title="Selected pair">
          <ReopenNote />
          {!holdsSettings && (
            <Note
              action={
                <Button size="compact-xs" onClick={() => tunePair({ reference: 0, secondary: 1 })}>
                  Select the first pair
                </Button>
              }
            >
              Of what you set on this pair, only the parameters apply to the stack. Its mask,
              polygons and terrain are set on a pair with the first date.
            </Note>
          )}
        </Section>
      )}
      {hasPair && holdsSettings && isRaw && <TerrainSection />}
      <StackNotes view={view} />
      <NetworkSection view={view} />
      <SeriesSection />
      <DatesSection view={view} />
      <PairsSection view={view} />
    </>
  );
}

/** What the last run of the selected stack could not do, and whether it matches the current settings. */
export function StackOutcome() {
  const isStale = useApp((store) => selectStackRuns(store).isStale);
  const error = useApp(selectInversionError);
  const failures = useTasks(({ stackFailures }) => stackFailures);
  if (!useApp(selectStackView)) return null;
  return (
    <>
      {failures?.[0] && (
        <Note level="error">
          {failures.slice(0, 3).join('\n')}
          {failures.length > 3 && `\nAnd ${failures.length - 3} other errors.`}
        </Note>
      )}
      {error && <Note level="error">{error}</Note>}
      {isStale && <Note>The stack was measured with other settings.</Note>}
    </>
  );
}
