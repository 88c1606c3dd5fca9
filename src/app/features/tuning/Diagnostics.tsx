import { Text } from '@mantine/core';
import { useReducedMotion } from '@mantine/hooks';
import { Pause, Play, Repeat } from 'lucide-react';
import { useEffect, useState } from 'react';
import { AXES } from '../../../core/axes';
import { isAbort, getErrorMessage } from '../../../core/errors';
import { formatFixed } from '../../../core/format';
import type { Plane } from '../../../core/plane';
import { computeExtent } from '../../../core/statistics';
import type { WindowResult } from '../../../model/offset-field';
import { computeErrorEllipse } from '../../../pipeline/tuning/error-ellipse';
import { extractProfile } from '../../../pipeline/tuning/window-view';
import { IconButton } from '../../components/IconButton';
import { Note } from '../../components/Note';
import { Plot } from '../../components/plot/Plot';
import { floorToNiceStep, type ColourScale } from '../../map/colour-scale';
import { callEngine } from '../../workers/client';
import type { DiagnosticsResult } from '../../workers/engine/operations';
import { ColourBar } from '../layers/ColourBar';
import { createAmplitudeScale, Picture } from './Picture';
import type { PicturedView } from './WindowPictures';
import type { PinView } from './preview';
import pictureClasses from './Picture.module.css';
import classes from './Inspector.module.css';

function ErrorEllipse({ result }: { result: WindowResult }) {
  const { major, minor, degrees } = computeErrorEllipse(result);
  if (!(major > 0)) return null;
  const box = floorToNiceStep(3 * major);
  const half = 1.15 * Math.max(box, major);
  const name = `95% error ellipse with half axes of ${major.toPrecision(2)} and ${minor.toPrecision(2)} px`;
  return (
    <figure className={pictureClasses.picture} aria-label={name}>
      <div className={pictureClasses.frame}>
        <svg viewBox="-1 -1 2 2" aria-hidden>
          <g transform={`scale(${1 / half})`}>
            <path
              data-faint
              d={`M${-box} ${-box}H${box}V${box}H${-box}Z M${-box} 0H${box} M0 ${-box}V${box}`}
            />
            <ellipse rx={major} ry={minor} transform={`rotate(${degrees})`} />
          </g>
        </svg>
      </div>
      <figcaption>
        95% error <span>box ±{Number(box.toPrecision(1))} px</span>
      </figcaption>
    </figure>
  );
}

const FRAME_MS = 500;

/** Alternates the reference chip and the aligned secondary: a correct match shows no shift. */
function Flicker({ planes }: { planes: readonly [Plane, Plane] }) {
  const isMotionReduced = useReducedMotion();
  const [playOverride, setPlayOverride] = useState<boolean>();
  const isPlaying = playOverride ?? !isMotionReduced;
  const [frame, setFrame] = useState(0);
  useEffect(() => {
    if (!isPlaying) return undefined;
    const timer = setInterval(() => setFrame((index) => 1 - index), FRAME_MS);
    return () => clearInterval(timer);
  }, [isPlaying]);
  return (
    <div className={classes.flicker}>
      <Picture
        label="Flicker"
        note={frame ? 'aligned secondary' : 'reference'}
        plane={planes[frame]}
        createScale={createAmplitudeScale}
      />
      <div className={classes.controls}>
        {!isPlaying && (
          <IconButton
            variant="default"
            icon={Repeat}
            label="Show the other image"
            onClick={() => setFrame(1 - frame)}
          />
        )}
        <IconButton
          variant="default"
          icon={isPlaying ? Pause : Play}
          label={isPlaying ? 'Pause the flicker' : 'Play the flicker'}
          onClick={() => setPlayOverride(!isPlaying)}
        />
      </div>
    </div>
  );
}

const SPECTRUM_SCALE: ColourScale = { table: 'batlow', min: -35, max: 0 };
const getSpectrumScale = () => SPECTRUM_SCALE;

/** Keeps the last output until that of the current `view` arrives. */
function useDiagnostics(view: PinView) {
  const [state, setState] = useState<{
    view?: PinView;
    output?: DiagnosticsResult;
    error?: string;
  }>({});
  useEffect(() => {
    const { pair, config } = view.engineInput;
    const controller = new AbortController();
    callEngine(
      'computeDiagnostics',
      { pair, config, centre: view.centre },
      { signal: controller.signal },
    ).then(
      (output) => setState({ view, output }),
      (error: unknown) => isAbort(error) || setState({ view, error: getErrorMessage(error) }),
    );
    return () => controller.abort();
  }, [view]);
  return state;
}

function Profiles({ view: { result }, pictures: { surface, secondPeak } }: PicturedView) {
  if (Number.isNaN(result.azimuth)) return null;
  return (
    <>
      {AXES.map((axis) => {
        const { offsets, values } = extractProfile(surface, result, axis);
        return (
          <Plot
            key={axis}
            label={`Correlation through the peak along ${axis}`}
            height={100}
            x={offsets}
            series={[{ label: 'Correlation', values }]}
            xAxis={{ label: `Correlation by ${axis} offset, px` }}
            marker={result[axis]}
          />
        );
      })}
      {secondPeak && (
        <Text size="xs">
          Second-best peak (ringed): {formatFixed(secondPeak.value, 3)} at (
          {secondPeak.offset.azimuth.toFixed(0)}, {secondPeak.offset.range.toFixed(0)}) px,{' '}
          {formatFixed((100 * secondPeak.value) / computeExtent(surface.values).max, 0)}% of the
          best at a whole pixel.
        </Text>
      )}
    </>
  );
}

export function Diagnostics({ view, pictures }: PicturedView) {
  const { output, error, view: outputView } = useDiagnostics(view);
  return (
    <>
      {error && <Note level="error">{error}</Note>}
      <div className={`${classes.pictures} ${classes.fading}`} aria-busy={outputView !== view}>
        {output?.flicker && <Flicker planes={output.flicker} />}
        {view.result.status === 'ok' && <ErrorEllipse result={view.result} />}
      </div>
      <Profiles view={view} pictures={pictures} />
      {output && (
        <div className={`${classes.pictures} ${classes.fading}`} aria-busy={outputView !== view}>
          {Object.entries({
            Reference: output.spectra.reference,
            Secondary: output.spectra.secondary,
          }).flatMap(([name, spectra]) =>
            (['stored', 'deramped'] as const).map((stage) => (
              <Picture
                key={name + stage}
                label={`${name}, ${stage}`}
                plane={spectra[stage]}
                createScale={getSpectrumScale}
              />
            )),
          )}
        </div>
      )}
      {output && <ColourBar scale={SPECTRUM_SCALE} label="Spectra over ±0.5 cycles/px" unit="dB" />}
    </>
  );
}
