import { Button, Group, SegmentedControl, Stack, Textarea, Menu, Modal } from '@mantine/core';
import { useClipboard } from '@mantine/hooks';
import { Check, Copy, Ellipsis } from 'lucide-react';
import { useState } from 'react';
import { getErrorMessage } from '../../../core/errors';
import {
  formatCuDenseOffsetsCommand,
  formatDenseOffsetsCommand,
  formatDriftscopeCommand,
  formatTopsAppProperties,
  type PairNames,
} from '../../../io/command-line/write-command-line';
import { DEFAULT_PARAMS } from '../../../model/parameters';
import { getSize } from '../../../model/raster';
import { app, useApp, attempt } from '../../app';
import { IconButton } from '../../components/IconButton';
import { Note } from '../../components/Note';
import { PanelBoundary } from '../../components/PanelBoundary';
import { selectReferenceInfo, setParams } from '../../store/project';
import { getOpenChoice } from '../images/open-files';
import { loadParams, saveParams } from './params-file-actions';
import { getSettings, selectRunConfig, selectUserConfig, applyCommandLine } from './run-config';

const FORMATTERS = {
  'driftscope run': formatDriftscopeCommand,
  PyCuAmpcor: formatDenseOffsetsCommand,
  'cuDenseOffsets.py': formatCuDenseOffsetsCommand,
  'topsApp XML': formatTopsAppProperties,
};

function getPairNames(): PairNames {
  const { reference, secondary } = getOpenChoice(app);
  const info = selectReferenceInfo(app);
  return {
    reference: reference?.plan.path,
    secondary: secondary?.plan.path,
    referenceDataset: reference?.plan.dataset,
    secondaryDataset: secondary?.plan.dataset,
    referenceSize: info && getSize(info),
  };
}

function CopyCommand() {
  const [kind, setKind] = useState<keyof typeof FORMATTERS>('driftscope run');
  const clipboard = useClipboard();
  // ISCE cannot resolve an unset gross source, so its commands get the resolved one.
  const config = useApp(kind === 'driftscope run' ? selectUserConfig : selectRunConfig);
  const { text, notes } = FORMATTERS[kind]({ ...getSettings(app), ...config }, getPairNames());
  return (
    <Stack gap="sm">
      <SegmentedControl
        aria-label="Program"
        data={Object.keys(FORMATTERS)}
        value={kind}
        onChange={(value) => setKind(value as typeof kind)}
      />
      <Textarea
        aria-label="Command"
        readOnly
        autosize
        minRows={4}
        styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)' } }}
        value={text}
      />
      {notes.map((note) => (
        <Note key={note} level="warning">
          {note}
        </Note>
      ))}
      {clipboard.error && (
        <Note level="error">The browser refused to copy. Select the text instead.</Note>
      )}
      <Group justify="end">
        <Button
          data-autofocus
          variant="filled"
          leftSection={clipboard.copied ? <Check size={14} /> : <Copy size={14} />}
          onClick={() => clipboard.copy(text)}
        >
          {clipboard.copied ? 'Copied' : 'Copy'}
        </Button>
      </Group>
    </Stack>
  );
}

function PasteCommand({ onDone }: { onDone: () => void }) {
  const [text, setText] = useState('');
  const [error, setError] = useState<string>();

  function applyCommand() {
    try {
      applyCommandLine(app, text);
      onDone();
    } catch (reason) {
      setError(getErrorMessage(reason));
    }
  }

  return (
    <Stack gap="sm">
      <Textarea
        data-autofocus
        label="Command"
        description="A dense_offsets, cuDenseOffsets.py or driftscope run line. Omitted parameters are reset to their defaults."
        placeholder="cuDenseOffsets.py -r ref.slc -s sec.slc --ww 256 --wh 64 --sw 30 --sh 10"
        rows={6}
        spellCheck={false}
        styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)' } }}
        value={text}
        onChange={(event) => setText(event.currentTarget.value)}
      />
      {error && <Note level="error">{error}</Note>}
      <Group gap="xs" justify="end">
        <Button onClick={onDone}>Cancel</Button>
        <Button variant="filled" onClick={applyCommand}>
          Apply
        </Button>
      </Group>
    </Stack>
  );
}

/** Imports and exports the parameters as files and command lines. */
export function ParametersMenu() {
  const [dialog, setDialog] = useState<'paste' | 'copy'>();
  const closeDialog = () => setDialog(undefined);
  return (
    <>
      <Menu position="bottom-end">
        <Menu.Target>
          <IconButton icon={Ellipsis} label="Paste, copy, save or load" />
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item onClick={() => setDialog('paste')}>Paste a command line…</Menu.Item>
          <Menu.Item onClick={() => setDialog('copy')}>Copy as a command…</Menu.Item>
          <Menu.Divider />
          <Menu.Item onClick={() => attempt('Could not save the parameters', saveParams)}>
            Save parameters
          </Menu.Item>
          <Menu.Item onClick={() => attempt('Could not load the parameters', loadParams)}>
            Load parameters…
          </Menu.Item>
          <Menu.Divider />
          <Menu.Item onClick={() => setParams(app, DEFAULT_PARAMS)}>
            Reset to the defaults
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      <Modal
        opened={dialog === 'paste'}
        onClose={closeDialog}
        title="Paste a command line"
        size="lg"
      >
        <PasteCommand onDone={closeDialog} />
      </Modal>
      <Modal opened={dialog === 'copy'} onClose={closeDialog} title="Copy as a command" size="lg">
        <PanelBoundary name="Writing the command">
          <CopyCommand />
        </PanelBoundary>
      </Modal>
    </>
  );
}
