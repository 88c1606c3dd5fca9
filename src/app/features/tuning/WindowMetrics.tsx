import { AXES } from '../../../core/axes';
import classes from './Inspector.module.css';
import { formatFixed } from '../../../core/format';
import type { PinView } from './preview';
import { SAMPLES } from '../../../simulate/sample-list';
import { selectSampleName } from '../images/images';
import { useApp } from '../../app';

export function WindowMetrics({ view: { result, origin, params } }: { view: PinView }) {
  const [row, column] = AXES.map((axis) => origin[axis] + (params.window[axis] - 1) / 2);
  const sample = useApp(selectSampleName);
  const truth = sample && SAMPLES[sample].truth(row, column);
  const isGood = result.status === 'ok';
  const scores = { SNR: formatFixed(result.snr, 1), Peak: formatFixed(result.peak, 3) };
  const coherence = params.method === 'coherent' && { Coherence: formatFixed(result.coherence, 2) };
  return (
    <>
      <table aria-label="Offset in pixels" className={classes.metrics} data-good={isGood}>
        <thead>
          <tr>
            <th>px</th>
            <th>Azimuth</th>
            <th>Range</th>
          </tr>
        </thead>
        <tbody>
          <tr className={classes.offset}>
            <th scope="row">{isGood ? 'Offset' : 'Rejected offset'}</th>
            {AXES.map((axis) => (
              <td key={axis}>{formatFixed(result[axis], 3)}</td>
            ))}
          </tr>
          {isGood && (
            <tr>
              <th scope="row">Sigma</th>
              {AXES.map((axis) => (
                <td key={axis}>{formatFixed(Math.sqrt(result[`${axis}Variance`]), 3)}</td>
              ))}
            </tr>
          )}
          {result.azimuthWindow !== undefined && (
            <tr>
              <th scope="row">Window used</th>
              {AXES.map((axis) => (
                <td key={axis}>{formatFixed(result[`${axis}Window`]!, 0)}</td>
              ))}
            </tr>
          )}
          {truth && (
            <tr>
              <th scope="row">Simulated truth</th>
              {AXES.map((axis) => (
                <td key={axis}>{formatFixed(truth[axis], 3)}</td>
              ))}
            </tr>
          )}
        </tbody>
      </table>
      <dl className={classes.scores}>
        {Object.entries({
          ...scores,
          ...coherence,
          Significance: formatFixed(result.significance, 1),
        }).map(([name, text]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{text}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}
