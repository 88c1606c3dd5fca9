import { Table } from '@mantine/core';
import classes from './Inspector.module.css';
import { formatFixed } from '../../../core/format';
import type { Pin } from '../../../model/pin';
import { app, useApp } from '../../app';
import { focusPin, formatPinName, selectActiveWindow, selectPins } from './pins';
import { selectPinViews } from './preview';
import { useIsFaded } from './use-is-faded';

const HEADINGS = ['Pin', 'Azimuth', 'Range', 'Sigma', 'SNR', 'Status'];

function PinRow({ pin, isSelected }: { pin: Pin; isSelected: boolean }) {
  const { id } = pin;
  const result = useApp((store) => selectPinViews(store).get(id)?.result);
  const isFaded = useIsFaded(pin);
  const good = result?.status === 'ok' ? result : undefined;
  const variance = good ? Math.max(good.azimuthVariance, good.rangeVariance) : NaN;
  return (
    <tr
      className={classes.fading}
      aria-busy={isFaded}
      aria-current={isSelected}
      data-status={result?.status}
    >
      <th scope="row">
        <button aria-label={`Show ${formatPinName(id)}`} onClick={() => focusPin(app, id)}>
          {id}
        </button>
      </th>
      <td>{formatFixed(good?.azimuth ?? NaN, 3)}</td>
      <td>{formatFixed(good?.range ?? NaN, 3)}</td>
      <td>{formatFixed(Math.sqrt(variance), 3)}</td>
      <td>{formatFixed(result?.snr ?? NaN, 0)}</td>
      <td>{result?.status}</td>
    </tr>
  );
}

export function PinTable() {
  const pins = useApp(selectPins);
  const selectedId = useApp(selectActiveWindow)?.id;
  return (
    <Table
      aria-label="Pinned windows, offsets in pixels"
      className={classes.table}
      horizontalSpacing={3}
    >
      <thead>
        <tr>
          {HEADINGS.map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {pins.map((pin) => (
          <PinRow key={pin.id} pin={pin} isSelected={pin.id === selectedId} />
        ))}
      </tbody>
    </Table>
  );
}
