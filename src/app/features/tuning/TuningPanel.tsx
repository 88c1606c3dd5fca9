import { Button, Group, Loader, Menu, Text } from '@mantine/core';
import { ChevronDown, Sparkles } from 'lucide-react';
import { computeArea } from '../../../core/axes';
import { formatSize, formatCount } from '../../../core/format';
import { countStatuses } from '../../../model/offset-field';
import { PARAM_TABLE } from '../../../model/parameter-table';
import { PRESETS } from '../../../pipeline/tuning/presets';
import { app, useApp } from '../../app';
import { SwitchField } from '../../components/ChoiceField';
import { MenuEntry } from '../../components/MenuEntry';
import { Note } from '../../components/Note';
import { Fold, Section } from '../../components/Section';
import type { AppStore } from '../../store/app-store';
import { setParams, selectHasPair } from '../../store/project';
import { isPending, selectResult } from '../../store/query';
import { SweepPanel } from './SweepPanel';
import {
  SUGGESTED_PARAM_NAMES,
  selectSuggestion,
  suggestionQuery,
  livePatchQuery,
} from './experiments';
import { setTuning, selectTuning } from './pins';
import classes from './Tuning.module.css';

function Presets() {
  return (
    <Menu position="bottom-end" width={290}>
      <Menu.Target>
        <Button rightSection={<ChevronDown size={14} />}>Presets</Button>
      </Menu.Target>
      <Menu.Dropdown>
        {PRESETS.map(({ name, description, params }) => (
          <MenuEntry
            key={name}
            label={name}
            hint={description}
            onClick={() => setParams(app, params)}
          />
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

function Suggest({ disabled }: { disabled: boolean }) {
  const suggestion = useApp(selectSuggestion);
  const error = useApp((store) => selectResult(store, suggestionQuery)?.error);
  const isRunning = useApp((store) => isPending(store, suggestionQuery));
  return (
    <>
      <Group gap={8} grow>
        <Button
          leftSection={isRunning ? <Loader size={14} /> : <Sparkles size={14} />}
          disabled={disabled}
          onClick={() =>
            setTuning(app, {
              suggestionRequest: isRunning ? undefined : { id: crypto.randomUUID() },
            })
          }
        >
          {isRunning ? 'Stop suggesting' : 'Suggest'}
        </Button>
        <Presets />
      </Group>
      {error && <Note level="error">{error}</Note>}
      {suggestion && (
        <ul aria-label="Suggested parameters" className={classes.reasons}>
          {SUGGESTED_PARAM_NAMES.map((name) => (
            <li key={name}>
              <strong>
                {PARAM_TABLE[name].label} {formatSize(suggestion.params[name])}.
              </strong>{' '}
              {suggestion.reasons[name]}
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

const selectIsPatchEnabled = (store: AppStore) => selectTuning(store).isPatchEnabled ?? false;

function LivePatch() {
  const isEnabled = useApp(selectIsPatchEnabled);
  const isStale = useApp((store) => isPending(store, livePatchQuery));
  const { output: patch, error } = useApp((store) => selectResult(store, livePatchQuery)) ?? {};
  const summary = patch
    ? `${formatCount(countStatuses(patch.results.status).ok)} of ${formatCount(computeArea(patch.layout.count))} windows are good, at a skip of ${formatSize(patch.layout.skip)}.`
    : 'No window fits in this view.';
  return (
    <>
      <SwitchField
        label="Live patch"
        help="Correlates a coarse grid over the view whenever a parameter or the view changes."
        value={isEnabled}
        onChange={(isPatchEnabled) => setTuning(app, { isPatchEnabled })}
      />
      {error && <Note level="error">{error}</Note>}
      {isEnabled && !error && (
        <Text size="xs" c="dimmed" component="output">
          {isStale ? 'Correlating the view…' : summary}
        </Text>
      )}
    </>
  );
}

export function TuningPanel() {
  const hasPair = useApp(selectHasPair);
  const isPatchEnabled = useApp(selectIsPatchEnabled);
  return (
    <Section
      title="Tuning"
      defaultOpen={false}
      summary={isPatchEnabled ? 'Live patch is on' : 'Suggest, presets, sweep'}
    >
      <Suggest disabled={!hasPair} />
      {hasPair && <LivePatch />}
      {hasPair && (
        <Fold title="Sweep">
          <SweepPanel />
        </Fold>
      )}
    </Section>
  );
}
