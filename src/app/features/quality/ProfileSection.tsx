import { Button } from '@mantine/core';
import { ArrowLeftRight, Slash, X } from 'lucide-react';
import { formatComponentLabel } from '../../../postprocess/components';
import type { DiscontinuityPosition } from '../../../postprocess/discontinuity-fit';
import { ChoiceField, SwitchField } from '../../components/ChoiceField';
import { AxisHeadings } from '../../components/Field';
import { IconButton } from '../../components/IconButton';
import { Hint, Note } from '../../components/Note';
import { NumberField, PairField } from '../../components/NumberField';
import { Fold, Section } from '../../components/Section';
import { Plot } from '../../components/plot/Plot';
import { DataTable } from './DataTable';
import { createProfilePlot } from './plots';
import { createProfileTable } from './tables';
import type { Edit } from '../../components/NumberEntry';
import { type ProfileView, selectProfileView, setProfileLine, updateProfile } from './profile';
import { app, attempt, useApp } from '../../app';
import { drawOnMap } from '../../store/drawing';
import { editProject } from '../../store/project';
import { mapAxes } from '../../../core/axes';
import { selectConversion } from '../units/conversion';
import { COMPONENTS, type ProfileDefinition } from '../../../model/profile-definition';

const editProfile = (changes: Partial<ProfileDefinition>, edit?: Edit) =>
  updateProfile(app, changes, edit);

async function drawProfile(): Promise<void> {
  const ends = await drawOnMap('line', 'Draw the profile from A to B');
  const [from, to] = ends?.map((end) => mapAxes((axis) => Math.round(end[axis]))) ?? [];
  if (from && to) setProfileLine(app, from, to);
}

function StepFields({ view, position }: { view: ProfileView; position: DiscontinuityPosition }) {
  const lengths = {
    unit: view.lengthUnit,
    min: 0,
    step: 10 ** Math.floor(Math.log10(view.length / 100)),
  };
  return (
    <>
      <NumberField
        {...lengths}
        label="Step at"
        help="The distance from A. It starts where the profile is steepest; a click on the plot moves it."
        slider={{ min: 0, max: view.length }}
        value={position.at}
        onChange={(at, edit) => editProfile({ at }, edit)}
      />
      <NumberField
        {...lengths}
        label="Exclusion distance"
        help="Windows this close to the step straddle it, so they are not fitted."
        value={position.gap}
        onChange={(gap) => editProfile({ gap })}
      />
      <NumberField
        {...lengths}
        label="Fit each side over"
        help="A straight line is fitted over this length and extrapolated to the step. Shorten it where the profile curves."
        value={position.span}
        onChange={(span) => editProfile({ span })}
      />
    </>
  );
}

function Profile({ view }: { view: ProfileView }) {
  const conversion = useApp(selectConversion);
  const { swath, position, step, profile, component } = view;
  return (
    <>
      {view.windows === 0 ? (
        <Note level="warning">
          No kept window lies in the swath. Widen it or draw it elsewhere.
        </Note>
      ) : (
        <>
          <Plot
            {...createProfilePlot(view)}
            height={170}
            onPick={(bin) =>
              editProfile({ fitsDiscontinuity: true, at: Math.round(profile.distances[bin]) })
            }
          />
          <DataTable {...createProfileTable(view)} />
          {position && !step && (
            <Note level="warning">
              One side of the step has too few windows. Move it, or lengthen or widen the swath.
            </Note>
          )}
        </>
      )}
      <ChoiceField
        label="Component"
        help="Across a line that crosses a fault or a glacier, the offset is its slip or its flow. Positive is toward the + on the map, or toward B."
        value={component}
        choices={COMPONENTS.map((value) => ({
          value,
          label: conversion ? formatComponentLabel(value, conversion) : value,
        }))}
        onChange={(value) => editProfile({ component: value })}
      />
      <NumberField
        label="Swath width"
        unit={view.lengthUnit}
        help="Windows whose centres lie in the swath are used."
        min={1}
        slider={{ min: view.length / 100, max: view.length, log: true }}
        value={swath.width}
        onChange={(width, edit) => editProfile({ width }, edit)}
      />
      <SwitchField
        label="Measure a step"
        help="The discontinuity at one point of the profile, such as a fault."
        value={position !== undefined}
        onChange={(value) => editProfile({ fitsDiscontinuity: value })}
      />
      {position && <StepFields view={view} position={position} />}
      <Fold title="End points">
        <AxisHeadings />
        <PairField
          label="A"
          unit="px"
          value={swath.from}
          onChange={(from) => setProfileLine(app, from, swath.to)}
        />
        <PairField
          label="B"
          unit="px"
          value={swath.to}
          onChange={(to) => setProfileLine(app, swath.from, to)}
        />
      </Fold>
    </>
  );
}

export function ProfileSection() {
  const view = useApp(selectProfileView);
  const draw = () => attempt('Could not draw the profile', drawProfile);
  return (
    <Section
      title="Profile"
      defaultOpen={false}
      summary={view?.label}
      actions={
        view && (
          <>
            <IconButton
              icon={ArrowLeftRight}
              label="Swap A and B"
              onClick={() => setProfileLine(app, view.swath.to, view.swath.from)}
            />
            <IconButton icon={Slash} label="Draw another line" onClick={draw} />
            <IconButton
              icon={X}
              label="Remove the profile"
              onClick={() => editProject(app, { profile: undefined })}
            />
          </>
        )
      }
    >
      {view ? (
        <Profile view={view} />
      ) : (
        <>
          <Hint>
            Plots the offsets along a line, and measures the step where it crosses a fault.
          </Hint>
          <Button leftSection={<Slash size={14} />} onClick={draw}>
            Draw a line
          </Button>
        </>
      )}
    </Section>
  );
}
