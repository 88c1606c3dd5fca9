import { Badge, Button, Group, Stack, Text } from '@mantine/core';
import { Pin as PinIcon, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { getSize } from '../../../model/raster';
import { diagnoseWindow } from '../../../pipeline/tuning/diagnosis';
import { IconButton } from '../../components/IconButton';
import { Note } from '../../components/Note';
import { Fold } from '../../components/Section';
import { Diagnostics } from './Diagnostics';
import classes from './Inspector.module.css';
import { WindowAdaptation } from './WindowAdaptation';
import { WindowMetrics } from './WindowMetrics';
import { WindowPictures } from './WindowPictures';
import { CELL_ID, addPin, formatPinName, removePin } from './pins';
import type { Pin } from '../../../model/pin';
import { type PinView, isViewStale, selectPinViews, selectPreviewError } from './preview';
import { app, attempt, useApp } from '../../app';
import { areParamsEqual } from '../../../model/parameters';
import { selectReferenceInfo, setParams } from '../../store/project';
import { selectShownRun } from '../runs/runs';
import { useIsFaded } from './use-is-faded';

function RejectionNote({ view }: { view: PinView }) {
  const info = useApp(selectReferenceInfo);
  const diagnosis = info && diagnoseWindow(view, view.params, getSize(info));
  if (!diagnosis) return null;
  const fixButtons = diagnosis.fixes.map(({ label, changes }) => (
    <Button key={label} size="compact-xs" onClick={() => setParams(app, changes)}>
      {label}
    </Button>
  ));
  return (
    <Note level="warning" action={fixButtons}>
      {diagnosis.reason}
    </Note>
  );
}

/** A cell is measured again with the form's parameters, which need not be its run's. */
function RunMismatchNote({ view }: { view: PinView }) {
  const run = useApp(selectShownRun);
  if (!run || areParamsEqual(run.record.params, view.params)) return null;
  const action = (
    <Button size="compact-xs" onClick={() => setParams(app, run.record.params)}>
      Use the run’s parameters
    </Button>
  );
  return (
    <Note action={action}>Measured with the current parameters, not those of {run.name}.</Note>
  );
}

function Heading({ pin: { id, centre } }: { pin: Pin }) {
  const status = useApp((store) => selectPinViews(store).get(id)?.result.status);
  const keepAsPin = () => {
    addPin(app, centre);
    removePin(app, CELL_ID);
  };
  return (
    <Group gap={6} wrap="nowrap">
      <Text fw={600} flex="none">
        {formatPinName(id)}
      </Text>
      {status && (
        <Badge flex="none" color={status === 'ok' ? 'teal' : 'yellow'}>
          {status}
        </Badge>
      )}
      <Text size="xs" c="dimmed" flex={1} ta="right" truncate title="Line and sample of its centre">
        {centre.azimuth}, {centre.range}
      </Text>
      {id === CELL_ID && (
        <IconButton
          icon={PinIcon}
          label="Keep as a pin"
          onClick={() => attempt('Could not pin the window', keepAsPin)}
        />
      )}
      <IconButton icon={Trash2} label="Remove this window" onClick={() => removePin(app, id)} />
    </Group>
  );
}

function MatchResult({ pin }: { pin: Pin }) {
  const view = useApp((store) => selectPinViews(store).get(pin.id));
  const hasFailed = useApp(selectPreviewError) !== undefined;
  const isFaded = useIsFaded(pin);
  if (!view) return hasFailed ? null : <div className={classes.placeholder}>Correlating…</div>;
  return (
    <Stack gap={8} className={classes.fading} aria-busy={isFaded}>
      {view.pictures && <WindowPictures view={view} pictures={view.pictures} />}
      <RejectionNote view={view} />
      {pin.id === CELL_ID && <RunMismatchNote view={view} />}
      {view.pictures && <WindowMetrics view={view} />}
      {view.pictures?.adaptation && (
        <Fold title="Warping and passes">
          <WindowAdaptation view={view} pictures={view.pictures} />
        </Fold>
      )}
      {view.pictures && (
        <Fold title="Diagnostics">
          <Diagnostics view={view} pictures={view.pictures} />
        </Fold>
      )}
    </Stack>
  );
}

/** The only component that an edit renders again before its preview arrives. */
function BusyFieldset({ pin, children }: { pin: Pin; children: ReactNode }) {
  const isStale = useApp((store) => isViewStale(store, pin));
  return (
    <Stack gap={8} component="fieldset" aria-label="Selected window" aria-busy={isStale}>
      {children}
    </Stack>
  );
}

export function WindowDetail({ pin }: { pin: Pin }) {
  return (
    <BusyFieldset pin={pin}>
      <Heading pin={pin} />
      <MatchResult pin={pin} />
    </BusyFieldset>
  );
}
