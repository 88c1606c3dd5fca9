import { Radio, Text, TextInput, SegmentedControl, Button } from '@mantine/core';
import { Pencil, SlidersHorizontal, Trash2, FolderOpen } from 'lucide-react';
import { useMemo, useState } from 'react';
import { formatCount, formatDuration } from '../../../core/format';
import { toPathedFile } from '../../../io/sources/blob-files';
import { countStatuses } from '../../../model/offset-field';
import { app, useApp, attempt } from '../../app';
import { ChoiceField } from '../../components/ChoiceField';
import { IconButton } from '../../components/IconButton';
import { pickFiles } from '../../components/pick-files';
import { Section, Fold } from '../../components/Section';
import { Hint } from '../../components/Note';
import type { ProjectState } from '../../store/app-store';
import { showTab } from '../../store/layout';
import { selectHasPair, selectPairId, updatePair } from '../../store/project';
import { DataTable } from '../quality/DataTable';
import { selectProcessedRun } from '../quality/postprocessing';
import { createSummaryTable } from '../quality/tables';
import { summariseParams, listParamRows } from './describe-params';
import { importResults } from './import-results';
import {
  type ResolvedRun,
  canShowRun,
  deleteRun,
  restoreRunConfig,
  showRun,
  updateRun,
  canCompareRuns,
  selectComparedRun,
  selectRuns,
  selectShownRun,
} from './runs';
import classes from './RunsPanel.module.css';

const MAX_NAME_LENGTH = 80;

function describeStatus({ status, seconds, record }: ResolvedRun): string {
  const windows = record.results.status;
  if (status === 'running') return `running, ${formatCount(windows.length)} windows`;
  const suffix = status === 'done' ? seconds !== undefined && formatDuration(seconds) : status;
  const okText = `${formatCount(countStatuses(windows).ok)} of ${formatCount(windows.length)} ok`;
  return suffix ? `${okText} · ${suffix}` : okText;
}

function NameEditor({ run, onDone }: { run: ResolvedRun; onDone: () => void }) {
  return (
    <TextInput
      aria-label="Name of the run"
      ref={(input) => input?.select()}
      maxLength={MAX_NAME_LENGTH}
      defaultValue={run.name}
      onBlur={({ currentTarget }) => {
        updateRun(app, run.id, { name: currentTarget.value.trim() || run.name });
        onDone();
      }}
      onKeyDown={({ key, currentTarget }) => {
        if (key === 'Escape') currentTarget.value = run.name;
        if (key === 'Escape' || key === 'Enter') currentTarget.blur();
      }}
    />
  );
}

function RunCard({ run, isShown }: { run: ResolvedRun; isShown: boolean }) {
  const [isRenaming, setRenaming] = useState(false);
  const statusText = useMemo(() => describeStatus(run), [run]);
  const isOtherPair = useApp((store) => selectHasPair(store) && run.pairId !== selectPairId(store));
  const canShow = useApp((store) => canShowRun(store, run));
  const { name, record } = run;
  const pairName = `${record.reference.name} → ${record.secondary.name}`;
  return (
    <li className={classes.card} data-shown={isShown || undefined}>
      <div className={classes.title}>
        {isRenaming ? (
          <NameEditor run={run} onDone={() => setRenaming(false)} />
        ) : (
          <Radio
            name="shown-run"
            label={name}
            checked={isShown}
            disabled={!canShow}
            onChange={() => showRun(app, run)}
          />
        )}
        <IconButton icon={Pencil} label={`Rename ${name}`} onClick={() => setRenaming(true)} />
        <IconButton
          icon={SlidersHorizontal}
          label={`Restore the parameters of ${name}`}
          onClick={() => {
            restoreRunConfig(app, run);
            showTab('setup');
          }}
        />
        <IconButton icon={Trash2} label={`Delete ${name}`} onClick={() => deleteRun(app, run.id)} />
      </div>
      <Hint>
        {summariseParams(record.params)}
        <br />
        {statusText}
      </Hint>
      {(isOtherPair || !canShow) && (
        <Text size="xs" c="dimmed" lineClamp={2} title={pairName}>
          {canShow ? 'From another pair' : 'To show it, open'}: {pairName}
        </Text>
      )}
    </li>
  );
}

const MODES: { value: ProjectState['comparisonMode']; label: string }[] = [
  { value: 'swipe', label: 'Swipe' },
  { value: 'difference', label: 'Difference' },
];

function Comparison({ shown, other }: { shown: ResolvedRun; other: ResolvedRun }) {
  const mode = useApp(({ project }) => project.getState().comparisonMode);
  const difference = useApp(selectProcessedRun)?.difference;
  const rows = listParamRows(shown.record.params, other.record.params).filter(
    ([, a, b]) => a !== b,
  );
  return (
    <>
      <SegmentedControl
        aria-label="Comparison"
        data={MODES}
        value={mode}
        onChange={(value) => app.project.setState({ comparisonMode: value })}
      />
      {difference && (
        <DataTable {...createSummaryTable(`${shown.name} − ${other.name}`, difference)} />
      )}
      {rows.length > 0 ? (
        <DataTable
          caption="Parameters that differ"
          headings={[shown.name, other.name]}
          rows={rows}
        />
      ) : (
        <Hint>Their parameters are the same.</Hint>
      )}
    </>
  );
}

function CompareSection({ shown }: { shown: ResolvedRun }) {
  const others = useApp(selectRuns).filter((run) => canCompareRuns(shown, run));
  const other = useApp(selectComparedRun);
  return (
    <Section title="Compare" summary={other && `with ${other.name}`}>
      {others.length === 0 ? (
        <Hint>Run again with other parameters, or open results, to compare two runs.</Hint>
      ) : (
        <ChoiceField
          label="Compare with"
          help="Both runs go through the same filters and corrections."
          value={other?.id ?? ''}
          choices={[
            { value: '', label: 'None' },
            ...others.map(({ id, name }) => ({ value: id, label: name })),
          ]}
          onChange={(id) => updatePair(app, { comparedRunId: id || undefined })}
        />
      )}
      {other && <Comparison shown={shown} other={other} />}
    </Section>
  );
}

function OpenResults() {
  const [isOpening, setOpening] = useState(false);
  async function openFiles() {
    const files = await pickFiles({ multiple: true });
    if (files.length === 0) return;
    setOpening(true);
    await importResults(app, files.map(toPathedFile)).finally(() => setOpening(false));
  }
  return (
    <>
      <Button
        leftSection={<FolderOpen size={14} />}
        loading={isOpening}
        onClick={() => attempt('Could not open the results', openFiles)}
      >
        Open results
      </Button>
      <Hint>
        Choose all the files that driftscope run, PyCuAmpcor or ISCE wrote, a NISAR ROFF or GOFF, or
        an autoRIFT or ITS_LIVE file.
      </Hint>
    </>
  );
}

export function RunsPanel() {
  const runs = useApp(selectRuns);
  const shown = useApp(selectShownRun);
  return (
    <>
      <Section title="Stored runs" summary={runs.length}>
        {runs.length === 0 ? (
          <Text size="xs">Each run is stored here with its parameters.</Text>
        ) : (
          <ul aria-label="Stored runs" className={classes.list}>
            {runs.toReversed().map((run) => (
              <RunCard key={run.id} run={run} isShown={run === shown} />
            ))}
          </ul>
        )}
        {shown && (
          <Fold title="All parameters of the shown run">
            <DataTable
              caption={`${shown.name}; pairs are azimuth, range`}
              rows={listParamRows(shown.record.params)}
            />
          </Fold>
        )}
        <OpenResults />
      </Section>
      {shown && <CompareSection shown={shown} />}
    </>
  );
}
