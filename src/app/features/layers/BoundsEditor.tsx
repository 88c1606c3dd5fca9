import { Button } from '@mantine/core';
import { Pin } from 'lucide-react';
import { useMemo, useState } from 'react';
import { InputError } from '../../../core/errors';
import { clamp } from '../../../core/math';
import { computeHistogram, computeQuantiles } from '../../../core/statistics';
import { IconButton } from '../../components/IconButton';
import { Note } from '../../components/Note';
import { NumberEntry } from '../../components/NumberEntry';
import {
  normalizeValue,
  denormalizeValue,
  formatInDomain,
  roundInDomain,
  type Domain,
  floorToNiceStep,
} from '../../map/colour-scale';
import { type LayerView, ensureNonEmptyDomain } from '../../map/layer-view';
import { styleLayer } from '../../store/layers';
import { formatGradient } from './ColourBar';
import { createFractionHandle } from './fraction-handle';
import classes from './BoundsEditor.module.css';

const BOUNDS = ['min', 'max'] as const;
type Bound = (typeof BOUNDS)[number];

const BOUND_NAMES: Record<Bound, string> = { min: 'Lower bound', max: 'Upper bound' };

/** Without a value the bound becomes automatic. A bound that was pinned in another unit is dropped. */
function pinBound({ id, style }: LayerView, bound: Bound, value?: number): void {
  styleLayer(id, { min: style.min, max: style.max, boundsUnit: style.boundsUnit, [bound]: value });
}

const BIN_COUNT = 72;
const TAIL_QUANTILE = 0.005;
const PADDING = 0.12;
/** The minimum distance between the handles, as a fraction of the axis. */
const MIN_GAP = 0.01;

/** The padded central quantile range. It does not depend on the bounds, so a drag does not move it. */
function computeAxis(sample: Float64Array, isLog = false, isCentred = false): Domain {
  const values = isLog ? sample.filter((value) => value > 0) : sample;
  if (values.length === 0) return { min: 0.1, max: 1, isLog };
  const [min, max] = computeQuantiles(values, [TAIL_QUANTILE, 1 - TAIL_QUANTILE]);
  const maxAbsolute = Math.max(-min, max);
  const central = ensureNonEmptyDomain(
    isCentred ? { min: -maxAbsolute, max: maxAbsolute } : { min, max, isLog },
  );
  // The padding must not extend a non-negative quantity below zero.
  const lowerLimit = central.min >= 0 ? 0 : -Infinity;
  return {
    min: Math.max(lowerLimit, denormalizeValue(central, -PADDING)),
    max: denormalizeValue(central, 1 + PADDING),
    isLog,
  };
}

/** An SVG path of height 1 and width `BIN_COUNT`. Square-root scaling keeps small counts visible. */
function buildOutline(sample: Float64Array, axis: Domain): string {
  const { counts } = computeHistogram(
    sample.map((value) => normalizeValue(axis, value)),
    BIN_COUNT,
    { min: 0, max: 1 },
  );
  const maxCount = Math.max(1, ...counts);
  const steps = Array.from(counts, (count) => `V${(1 - Math.sqrt(count / maxCount)).toFixed(3)}h1`);
  return `M0 1${steps.join('')}V1Z`;
}

/** A layer's values over its colours, with a handle for each bound. */
export function Histogram({ view }: { view: LayerView }) {
  const { id, sample, scale, style, unit, label } = view;
  const axis = useMemo(
    () => computeAxis(sample, style.isLog, style.isCentred),
    [sample, style.isLog, style.isCentred],
  );
  const outline = useMemo(() => buildOutline(sample, axis), [sample, axis]);
  const [low, high] = BOUNDS.map((bound) => normalizeValue(axis, scale[bound]));

  function dragBound(bound: Bound, fraction: number) {
    const limited =
      bound === 'min' ? Math.min(fraction, high - MIN_GAP) : Math.max(fraction, low + MIN_GAP);
    pinBound(view, bound, roundInDomain(axis, denormalizeValue(axis, limited)));
  }

  const formatPercent = (fraction: number) => `${100 * fraction}%`;
  return (
    <figure aria-label={`Histogram of ${label}`} className={classes.figure}>
      <div className={classes.plot}>
        <svg aria-hidden viewBox={`0 0 ${BIN_COUNT} 1`} preserveAspectRatio="none">
          <path d={outline} />
        </svg>
        <div
          className={classes.shade}
          style={{ left: 0, width: formatPercent(clamp(low, 0, 1)) }}
        />
        <div
          className={classes.shade}
          style={{ right: 0, width: formatPercent(1 - clamp(high, 0, 1)) }}
        />
        {(id !== 'arrows' || style.table) && (
          <div
            className={classes.colours}
            style={{ background: formatGradient(scale.table, low, high) }}
          />
        )}
        {BOUNDS.map((bound) => (
          <div
            key={bound}
            {...createFractionHandle(BOUND_NAMES[bound], bound === 'min' ? low : high, (fraction) =>
              dragBound(bound, fraction),
            )}
            aria-valuetext={`${formatInDomain(scale, scale[bound])} ${unit}`}
            className={classes.handle}
            data-pinned={style[bound] !== undefined || undefined}
          />
        ))}
      </div>
      <div className={classes.axisLabels}>
        <span>{formatInDomain(axis, axis.min)}</span>
        <span>{formatInDomain(axis, axis.max)}</span>
      </div>
    </figure>
  );
}

const CLIP_PERCENTS = [0, 1, 2, 10];

/** An input and a pin toggle for each bound, and the percentile presets. */
export function BoundsFields({ view }: { view: LayerView }) {
  const { id, scale, style, unit } = view;
  const [error, setError] = useState<string>();
  const isAutomatic = style.min === undefined && style.max === undefined;

  function setBound(bound: Bound, value: number) {
    if (scale.isLog && value <= 0)
      throw new InputError('A logarithmic scale needs bounds above zero.');
    const [min = -Infinity, max = Infinity] = BOUNDS.map((end) =>
      end === bound ? value : style[end],
    );
    if (min >= max) {
      const [lower, upper] = [min, max].map((end) => formatInDomain(scale, end));
      throw new InputError(`The lower bound (${lower}) must be below the upper one (${upper}).`);
    }
    pinBound(view, bound, value);
  }

  return (
    <>
      <div className={classes.bounds}>
        {BOUNDS.map((bound) => {
          const value = style[bound] ?? roundInDomain(scale, scale[bound]);
          const isPinned = style[bound] !== undefined;
          return (
            <div key={bound} className={classes.bound}>
              <NumberEntry
                name={BOUND_NAMES[bound]}
                step={floorToNiceStep((scale.max - scale.min) / 20)}
                value={value}
                onChange={(next) => setBound(bound, next)}
                onError={setError}
              />
              <IconButton
                icon={Pin}
                label={`Pin the ${BOUND_NAMES[bound].toLowerCase()}`}
                pressed={isPinned}
                onClick={() => pinBound(view, bound, isPinned ? undefined : value)}
              />
            </div>
          );
        })}
        <span className={classes.unit}>{unit}</span>
      </div>
      {error && <Note level="error">{error}</Note>}
      <Button.Group aria-label="Automatic bounds">
        {CLIP_PERCENTS.map((clipPercent) => {
          const isActive = isAutomatic && style.clipPercent === clipPercent;
          return (
            <Button
              key={clipPercent}
              size="compact-xs"
              flex="auto"
              aria-pressed={isActive}
              variant={isActive ? 'light' : 'default'}
              onClick={() => styleLayer(id, { clipPercent, min: undefined, max: undefined })}
            >
              {clipPercent === 0 ? 'Full range' : `${clipPercent}–${100 - clipPercent}%`}
            </Button>
          );
        })}
      </Button.Group>
    </>
  );
}
