import { Text, Button, Group, Progress, Stack } from '@mantine/core';
import { Play, Square } from 'lucide-react';
import { useMemo } from 'react';
import { formatCount, formatDuration } from '../../../core/format';
import { countStatuses } from '../../../model/offset-field';
import { listAdvice } from '../../../pipeline/advice';
import { useApp, app, useTasks } from '../../app';
import { Hint, Note } from '../../components/Note';
import { PanelBoundary } from '../../components/PanelBoundary';
import { selectPairId } from '../../store/project';
import { HealthSummary } from '../quality/ArtifactSections';
import { PostprocessNote } from '../quality/PostprocessNote';
import { BulkShiftNote } from '../setup/BulkShiftNote';
import { StackOutcome } from '../stack/StackPanel';
import { requestRun, selectRunPlan } from './run-plan';
import { type ResolvedRun, selectShownRun, selectStaleness, cancelRun } from './runs';

function Summary({ run }: { run: ResolvedRun }) {
  const { results, params } = run.record;
  const counts = useMemo(() => countStatuses(results.status), [results]);
  const total = results.status.length;
  if (run.status !== 'done') {
    const processedCount = Object.values(counts).reduce((sum, count) => sum + count);
    return (
      <Note level="warning">
        {run.name} {run.status === 'failed' ? 'failed' : 'was cancelled'} after{' '}
        {formatCount(processedCount)} of {formatCount(total)} windows. It is displayed, but not
        saved.
      </Note>
    );
  }
  // The statuses of an imported run do not depend on the current images or parameters.
  const advice = run.isImported ? [] : listAdvice(counts, params);
  return (
    <>
      <Text component="output" size="xs" c="dimmed">
        {run.name} finished{run.seconds !== undefined && ` in ${formatDuration(run.seconds)}`}:{' '}
        {formatCount(counts.ok)} of {formatCount(total)} windows ok
      </Text>
      {advice.length > 0 && <Note level="warning">{advice.join('\n')}</Note>}
      <HealthSummary />
    </>
  );
}

/** The status of the shown run, and whether it matches the current settings. */
function RunOutcome() {
  const run = useApp(selectShownRun);
  const staleness = useApp(selectStaleness);
  if (!run || run.gridId) return null;
  return (
    <>
      {run.status !== 'running' && <Summary key={run.id} run={run} />}
      {staleness && (
        <Note>
          The map shows {run.name}, made {staleness}.
        </Note>
      )}
    </>
  );
}

function RunProgress() {
  const progress = useTasks(({ activeRun }) => activeRun?.progress);
  const percent = progress ? (100 * progress.done) / progress.total : 0;
  return (
    <Stack gap={5} flex={1}>
      <Group justify="space-between" gap="xs" wrap="nowrap">
        <Text span size="xs">
          {progress
            ? (progress.label ?? `${formatCount(progress.done)} of ${formatCount(progress.total)}`)
            : 'Preparing…'}
        </Text>
        {progress?.secondsLeft !== undefined && (
          <Text span size="xs" c="dimmed">
            {formatDuration(progress.secondsLeft)} left
          </Text>
        )}
      </Group>
      <Progress aria-label="Run progress" size="sm" value={percent} />
    </Stack>
  );
}

function RunControls() {
  const isBusy = useTasks(({ activeRun }) => activeRun !== undefined);
  const failure = useTasks(
    ({ runFailure }) => runFailure?.pairId === selectPairId(app) && runFailure.message,
  );
  const plan = useApp(selectRunPlan);
  return (
    <>
      {failure && <Note level="error">The run failed. {failure}</Note>}
      {plan.error && <Note level="error">{plan.error}</Note>}
      <Group gap="sm" wrap="nowrap" h={36}>
        {isBusy ? (
          <RunProgress />
        ) : (
          <div style={{ flex: 1 }}>
            <Text fw={500}>{plan.windows ?? 'No windows yet'}</Text>
            <Hint>{plan.memory}</Hint>
          </div>
        )}
        <Button
          size="sm"
          w={100}
          px={0}
          variant={isBusy ? 'default' : 'filled'}
          leftSection={isBusy ? <Square size={13} /> : <Play size={14} />}
          disabled={!isBusy && !plan.canRun}
          onClick={({ detail: clickCount }) => {
            // The second click of a double click would reverse the first.
            if (clickCount > 1) return;
            if (isBusy) cancelRun(app);
            else void requestRun(app);
          }}
        >
          {isBusy ? 'Cancel' : plan.isResumed ? 'Resume' : 'Run'}
        </Button>
      </Group>
    </>
  );
}

/** Below every tab: the plan of the next run, the progress, and the status of the shown run. */
export function RunBar() {
  return (
    <Stack component="section" aria-label="Run" gap={8} p={12}>
      <PanelBoundary name="The run’s summary">
        <BulkShiftNote />
        <RunOutcome />
        <StackOutcome />
        <PostprocessNote />
      </PanelBoundary>
      <RunControls />
    </Stack>
  );
}
