import { Button, Group, NativeSelect, Progress, UnstyledButton } from '@mantine/core';
import { useState } from 'react';
import type { AxisPair } from '../../../core/axes';
import { formatDuration, formatSize, formatFixed } from '../../../core/format';
import { PARAM_TABLE } from '../../../model/parameter-table';
import {
  getMinSide,
  SWEEP_PARAMETERS,
  type SweepParameter,
} from '../../../pipeline/tuning/sweep-parameters';
import type { Trial } from '../../../pipeline/tuning/trials';
import { Hint, Note } from '../../components/Note';
import tableClasses from './Inspector.module.css';
import { Plot } from '../../components/plot/Plot';
import { PLOT_COLOURS } from '../../components/plot/plot-options';
import classes from './Tuning.module.css';
import { app, attempt, useApp } from '../../app';
import { areParamsEqual } from '../../../model/parameters';
import { isPending, selectResult } from '../../store/query';
import { selectParams, setParams } from '../../store/project';
import { selectTuning, setTuning } from './pins';
import { sweepQuery } from './experiments';

const formatSweepValue = (value: AxisPair | number) =>
  typeof value === 'number' ? `${value}×` : formatSize(value);

/** The side of a square with the window's area. */
function computeResolution({ groundMetres, params }: Trial): number {
  const { azimuth, range } = groundMetres ?? params.window;
  return Math.sqrt(azimuth * range);
}

function SweepResults({ subject, trials }: { subject: SweepParameter; trials: readonly Trial[] }) {
  const params = useApp(selectParams);
  const x = trials.map((trial) => getMinSide(trial.params[subject]));
  const currentX = getMinSide(params[subject]);
  const unit = trials[0].groundMetres ? 'm' : 'px';
  const applyTrial = (index: number) =>
    attempt('Could not apply the value', () =>
      setParams(app, { [subject]: trials[index].params[subject] }),
    );
  const curves = {
    'Good windows, %': trials.map(({ okFraction }) => 100 * okFraction),
    'Precision, px': trials.map(({ precisionPx }) => precisionPx),
    [`Resolution, ${unit}`]: trials.map(computeResolution),
    'Run time, s': trials.map(({ seconds }) => seconds),
  };
  return (
    <>
      {!areParamsEqual({ ...trials[0].params, [subject]: params[subject] }, params) && (
        <Note level="warning">Made with other parameters.</Note>
      )}
      <div className={classes.plots}>
        {Object.entries(curves).map(([label, values], index) => (
          <div key={label}>
            {label}
            <Plot
              label={label}
              height={96}
              x={x}
              series={[{ label, values, style: 'marked', colour: PLOT_COLOURS[index] }]}
              xAxis={{
                isLog: true,
                range: { min: x[0] / 1.1, max: 1.1 * x[x.length - 1] },
                ticks: x.filter((_, tick) => x.length <= 4 || tick % 2 === 0),
              }}
              yAxis={{
                range: { min: 0, max: 1.08 * Math.max(1e-3, ...values.filter(Number.isFinite)) },
              }}
              marker={currentX >= x[0] && currentX <= x[x.length - 1] ? currentX : undefined}
              onPick={applyTrial}
            />
          </div>
        ))}
      </div>
      <table aria-label="Sweep results" className={tableClasses.table}>
        <thead>
          <tr>
            {['Value', 'Good', 'Precision', 'Resolution', 'Time'].map((heading) => (
              <th key={heading}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {trials.map((trial, index) => (
            <tr key={x[index]} aria-current={x[index] === currentX}>
              <th scope="row">
                <UnstyledButton
                  aria-label={`Apply ${formatSweepValue(trial.params[subject])}`}
                  onClick={() => applyTrial(index)}
                >
                  {formatSweepValue(trial.params[subject])}
                </UnstyledButton>
              </th>
              <td>{formatFixed(100 * trial.okFraction, 0)}%</td>
              <td>{formatFixed(trial.precisionPx, 3)} px</td>
              <td>
                {formatFixed(computeResolution(trial), 0)} {unit}
              </td>
              <td>{Number.isNaN(trial.seconds) ? '–' : formatDuration(trial.seconds)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <Hint>Click a plot or a row to apply that value.</Hint>
    </>
  );
}

export function SweepPanel() {
  const { output, error } = useApp((store) => selectResult(store, sweepQuery)) ?? {};
  const progress = useApp((store) => selectTuning(store).sweepProgress ?? 0);
  const isRunning = useApp((store) => isPending(store, sweepQuery));
  const [subject, setSubject] = useState<SweepParameter>(output?.subject ?? 'window');
  const toggleSweep = () =>
    setTuning(app, {
      sweepRequest: isRunning ? undefined : { id: crypto.randomUUID(), subject },
      sweepProgress: 0,
    });
  return (
    <>
      <Group gap={8} grow>
        <NativeSelect
          aria-label="Parameter to sweep"
          data={SWEEP_PARAMETERS.map((value) => ({ value, label: PARAM_TABLE[value].label }))}
          value={subject}
          onChange={(event) => setSubject(event.currentTarget.value as SweepParameter)}
        />
        <Button onClick={toggleSweep}>{isRunning ? 'Stop the sweep' : 'Start the sweep'}</Button>
      </Group>
      {isRunning && <Progress aria-label="Sweep progress" size="xs" value={100 * progress} />}
      {error && <Note level="error">{error}</Note>}
      {output && <SweepResults {...output} />}
    </>
  );
}
