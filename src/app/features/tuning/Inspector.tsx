import { Button, Popover, Stack } from '@mantine/core';
import { Plus, Grid3x3 } from 'lucide-react';
import { useState } from 'react';
import { mapAxes, ZERO, type AxisPair, type Axis } from '../../../core/axes';
import { MAX_PINS } from '../../../model/pin';
import { getSize } from '../../../model/raster';
import { app, useApp } from '../../app';
import { IconButton } from '../../components/IconButton';
import { Hint, Note } from '../../components/Note';
import { NumberField } from '../../components/NumberField';
import { Section } from '../../components/Section';
import { selectReferenceInfo } from '../../store/project';
import { revealOnMap } from '../../store/view';
import { PinTable } from './PinTable';
import { WindowDetail } from './WindowDetail';
import {
  addPin,
  selectPins,
  CELL_ID,
  distributePins,
  focusPin,
  formatPinName,
  selectActiveWindow,
  selectWindows,
} from './pins';
import { retryEngineQueries, selectPinViews, selectPreviewError } from './preview';
import classes from './Inspector.module.css';

/** Pins a window at a typed position. */
function AddPin() {
  const info = useApp(selectReferenceInfo);
  const isFull = useApp(selectPins).length === MAX_PINS;
  const [centre, setCentre] = useState<AxisPair>();
  const size = info ? getSize(info) : ZERO;
  const closePopover = () => setCentre(undefined);
  const renderField = (axis: Axis, label: string) => (
    <NumberField
      label={label}
      min={0}
      max={size[axis] - 1}
      value={centre?.[axis]}
      onChange={(value) => setCentre((previous) => previous && { ...previous, [axis]: value })}
    />
  );
  return (
    <Popover
      opened={centre !== undefined}
      onDismiss={closePopover}
      trapFocus
      returnFocus
      position="bottom-end"
      width={200}
    >
      <Popover.Target>
        <IconButton
          icon={Plus}
          label="Pin a window by position"
          disabled={isFull}
          onClick={() =>
            setCentre(centre ? undefined : mapAxes((axis) => Math.floor(size[axis] / 2)))
          }
        />
      </Popover.Target>
      <Popover.Dropdown p="xs">
        <Stack gap={8}>
          {renderField('azimuth', 'Line')}
          {renderField('range', 'Sample')}
          <Button
            onClick={() => {
              if (!centre) return;
              addPin(app, centre);
              revealOnMap(centre);
              closePopover();
            }}
          >
            Pin here
          </Button>
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}

function PinPicker() {
  const windows = useApp(selectWindows);
  const active = useApp(selectActiveWindow);
  const views = useApp(selectPinViews);
  return (
    <fieldset aria-label="Pins" className={classes.picker}>
      {windows.map(({ id, centre }) => (
        <button
          key={id}
          aria-label={formatPinName(id)}
          aria-pressed={id === active?.id}
          data-status={views.get(id)?.result.status}
          onClick={() => {
            focusPin(app, id);
            revealOnMap(centre);
          }}
        >
          {id === CELL_ID ? 'Cell' : id}
        </button>
      ))}
    </fieldset>
  );
}

export function Inspector() {
  const selected = useApp(selectActiveWindow);
  const pinCount = useApp(selectPins).length;
  const error = useApp(selectPreviewError);
  const actions = (
    <>
      <AddPin />
      <IconButton
        icon={Grid3x3}
        label="Spread pins over the scene"
        onClick={() => distributePins(app)}
      />
    </>
  );
  return (
    <>
      <Section title="Pinned windows" actions={actions} summary={`${pinCount} of ${MAX_PINS}`}>
        <PinPicker />
        {error && (
          <Note
            level="error"
            action={
              <Button size="compact-xs" onClick={() => retryEngineQueries(app)}>
                Try again
              </Button>
            }
          >
            {error}
          </Note>
        )}
        {selected ? (
          <WindowDetail pin={selected} />
        ) : (
          <Hint>Click the image to pin a window and see how it matches.</Hint>
        )}
      </Section>
      {pinCount > 1 && (
        <Section title="Compare pins">
          <PinTable />
        </Section>
      )}
    </>
  );
}
