import { Stack } from '@mantine/core';
import { Redo2, Undo2 } from 'lucide-react';
import { formatSize } from '../../../core/format';
import { PARAM_NAMES, PARAM_TABLE } from '../../../model/parameter-table';
import { AxisHeadings } from '../../components/Field';
import { IconButton } from '../../components/IconButton';
import { Fold, Section } from '../../components/Section';
import { ParametersMenu } from './ParametersMenu';
import { OversamplingField, ParamField } from './ParamField';
import { app, useApp } from '../../app';
import {
  redoEdit,
  selectCanRedo,
  selectCanUndo,
  selectParams,
  undoEdit,
} from '../../store/project';
import { Note } from '../../components/Note';
import { aliasingQuery } from './run-config';
import { selectResult } from '../../store/query';

const renderGroup = (group: string) =>
  PARAM_NAMES.filter((name) => PARAM_TABLE[name].group === group).map((name) => (
    <ParamField key={name} name={name} />
  ));

function Actions() {
  const canUndo = useApp(selectCanUndo);
  const canRedo = useApp(selectCanRedo);
  return (
    <>
      <IconButton icon={Undo2} label="Undo" disabled={!canUndo} onClick={() => undoEdit(app)} />
      <IconButton icon={Redo2} label="Redo" disabled={!canRedo} onClick={() => redoEdit(app)} />
      <ParametersMenu />
    </>
  );
}

function Summary() {
  const { method, window } = useApp(selectParams);
  return `${method}, ${formatSize(window)}`;
}

export function ParametersSection() {
  const method = useApp((store) => selectParams(store).method);
  const aliasing = useApp((store) => selectResult(store, aliasingQuery)?.output);
  return (
    <Section title="Parameters" summary={<Summary />} actions={<Actions />}>
      <Stack gap={6}>
        <AxisHeadings />
        <ParamField name="window" />
        <ParamField name="search" />
        <ParamField name="skip" />
        <OversamplingField />
        <ParamField name="method" />
        {aliasing && <Note level="warning">{aliasing}</Note>}
        <Fold title="More parameters">
          {renderGroup('quality')}
          {renderGroup(method)}
        </Fold>
      </Stack>
    </Section>
  );
}
