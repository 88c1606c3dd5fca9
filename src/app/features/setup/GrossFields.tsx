import { Button, Divider, Group, Text } from '@mantine/core';
import { X } from 'lucide-react';
import { useState } from 'react';
import { ZERO } from '../../../core/axes';
import { toPathedFile } from '../../../io/sources/blob-files';
import { grossFromResult, type GrossSource } from '../../../model/gross-source';
import { callAnalysis } from '../../workers/client';
import { ChoiceField } from '../../components/ChoiceField';
import { IconButton } from '../../components/IconButton';
import { pickFiles } from '../../components/pick-files';
import { Hint } from '../../components/Note';
import { ParamField } from './ParamField';
import { planLayout } from '../../../model/run-config';
import { app, attempt, useApp } from '../../app';
import {
  selectBulkShift,
  selectHasPrediction,
  selectRunConfig,
  selectUserConfig,
  setGrossSource,
} from './run-config';
import {
  editProject,
  selectParams,
  selectPriorSource,
  selectPair,
  selectProject,
  selectReferenceInfo,
} from '../../store/project';
import { addTerrainFiles } from '../terrain/terrain';
import { selectRuns } from '../runs/runs';

type Kind = GrossSource['kind'];

export const GROSS_LABELS: Readonly<Record<Kind, string>> = {
  constant: 'Constant',
  bulk: 'Bulk shift',
  auto: 'Automatic',
  predicted: 'Prediction',
  result: 'Earlier result',
  'tie-points': 'Tie points',
  file: 'Gross file',
};

const HINTS: Readonly<Partial<Record<Kind, string>>> = {
  bulk: 'One shift for the whole scene, found when the pair was opened.',
  auto: 'Searches from coarse to fine, and follows motion that varies by more than the search range.',
  predicted:
    'The offsets that orbits and terrain predict, plus the motion of a prior velocity map.',
  'tie-points': 'A CSV file of row, column, azimuth and range on a grid, which may be uneven.',
  file: 'ISCE’s int32 (azimuth, range) pairs, one for each window.',
};

async function loadGrossFile(kind: 'file' | 'tie-points'): Promise<void> {
  const [file] = await pickFiles(kind === 'file' ? {} : { accept: '.csv,.tsv,.txt' });
  const gross = file && (await callAnalysis('readPositions', { kind, file })).gross;
  if (!gross) return;
  const reference = selectReferenceInfo(app);
  const config = selectUserConfig(app);
  // Throws before the source changes if the file does not match the grid.
  if (reference && kind === 'file')
    planLayout({ ...config, params: { ...config.params, grossOffset: ZERO }, gross }, reference);
  setGrossSource(app, gross);
}

function FileChoice({ kind, name }: { kind: 'file' | 'tie-points'; name?: string }) {
  return (
    <Group justify="space-between" wrap="nowrap">
      <Text truncate c={name ? undefined : 'dimmed'}>
        {name ?? 'No file: the source is unchanged'}
      </Text>
      <Button
        flex="none"
        onClick={() => attempt('Could not use the gross offsets', () => loadGrossFile(kind))}
      >
        Choose a file
      </Button>
    </Group>
  );
}

async function choosePrior(): Promise<void> {
  const files = await pickFiles({ multiple: true });
  if (files.length === 0) return;
  addTerrainFiles(app, files.map(toPathedFile));
  const params = { ...selectParams(app), grossOffset: ZERO };
  editProject(app, { prior: files.map(({ name }) => name), gross: undefined, params });
}

function PriorChoice() {
  const prior = useApp(selectPriorSource);
  const isOpen = prior?.files.length === prior?.names.length;
  return (
    <Group gap={6} wrap="nowrap">
      <Text flex={1} truncate c={prior ? undefined : 'dimmed'} title={prior?.names.join(', ')}>
        {prior ? `Prior: ${prior.names.join(', ')}` : 'No prior velocity map'}
      </Text>
      {(!prior || !isOpen) && (
        <Button flex="none" onClick={() => attempt('Could not open the prior', choosePrior)}>
          Open a prior
        </Button>
      )}
      {prior && (
        <IconButton
          size={22}
          icon={X}
          label="Remove the prior"
          onClick={() => editProject(app, { prior: undefined })}
        />
      )}
    </Group>
  );
}

/** The gross offset source and its settings. */
export function GrossFields() {
  const gross = useApp((store) => selectRunConfig(store).gross);
  const shift = useApp(selectBulkShift);
  const hasPrediction = useApp(selectHasPrediction);
  const userGross = useApp((store) => selectPair(store).gross);
  const referenceId = useApp((store) => selectProject(store).selection.reference);
  const runs = useApp(selectRuns).filter(
    (run) =>
      run.status === 'done' &&
      run.record.layout.kind === 'grid' &&
      run.acquisitionIds.reference === referenceId,
  );
  // A source that needs a file is shown before it has one, until `userGross` changes.
  const [pendingChoice, setPendingChoice] = useState<{ kind: Kind; previous?: GrossSource }>();
  const kind =
    pendingChoice && pendingChoice.previous === userGross
      ? pendingChoice.kind
      : (gross?.kind ?? 'constant');
  const name = gross?.kind === kind && 'name' in gross ? gross.name : undefined;

  function selectSourceRun(runName: string | undefined) {
    const run = runs.findLast((each) => each.name === runName);
    if (run)
      attempt('Could not use the result as gross offsets', () =>
        setGrossSource(app, grossFromResult(run.name, run.record)),
      );
  }

  function selectKind(next: Kind) {
    setPendingChoice(undefined);
    if (next === 'file' || next === 'tie-points')
      setPendingChoice({ kind: next, previous: userGross });
    else if (next === 'result') selectSourceRun(runs.at(-1)?.name);
    else if (next !== 'bulk') setGrossSource(app, { kind: next });
    else if (shift) setGrossSource(app, { kind: next, shift });
  }

  const isAvailable: Partial<Record<Kind, boolean>> = {
    bulk: shift !== undefined,
    predicted: hasPrediction,
    result: runs.length > 0,
  };
  const choices = (Object.keys(GROSS_LABELS) as Kind[]).map((value) => ({
    value,
    label: GROSS_LABELS[value],
    disabled: isAvailable[value] === false && value !== kind,
  }));
  return (
    <>
      <Divider />
      <ChoiceField
        label="Search around"
        help="The gross offset: where in the secondary each window’s search is centred."
        value={kind}
        choices={choices}
        onChange={selectKind}
      />
      {HINTS[kind] && <Hint>{HINTS[kind]}</Hint>}
      {(kind === 'file' || kind === 'tie-points') && <FileChoice kind={kind} name={name} />}
      {kind === 'result' && name && (
        <ChoiceField
          label="Source run"
          help="Its good offsets, with gaps filled, centre the searches, so a small search range is enough."
          value={name}
          choices={[...new Set([name, ...runs.map((run) => run.name)])]}
          onChange={selectSourceRun}
        />
      )}
      {kind === 'constant' && <ParamField name="grossOffset" />}
      {!['bulk', 'auto', 'predicted'].includes(kind) && <ParamField name="mergeGross" />}
      <PriorChoice />
    </>
  );
}
