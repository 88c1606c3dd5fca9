import { NativeSelect, SegmentedControl } from '@mantine/core';
import { useElementSize } from '@mantine/hooks';
import { useMemo, useState, type KeyboardEvent, type ReactNode } from 'react';
import { formatFixed, formatPair } from '../../../core/format';
import { computeExtent } from '../../../core/statistics';
import { listElapsedDays, type DateSummary, type StackPair } from '../../../model/stack';
import { computeBaselines } from '../../../pipeline/stack/select-dates';
import type { FieldSummary } from '../../../postprocess/stack/stack-tasks';
import { app, attempt, useApp } from '../../app';
import { floorToNiceStep, listMultiples } from '../../map/colour-scale';
import { selectPairId } from '../../store/project';
import { selectStackPair } from './open-stack';
import {
  formatDay,
  formatPairDays,
  getStackPairId,
  setDateIncluded,
  setPairIncluded,
  type StackView,
} from './stack';
import classes from './stack.module.css';
import { selectPairSummaries, selectTimeSeries } from './time-series';

const MARGIN = { left: 50, right: 16, top: 12, bottom: 26 };
const DATE_LABEL_PX = 76;
const ARROW_STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowUp: -1,
  ArrowRight: 1,
  ArrowDown: 1,
};

const MODE_HINTS = {
  select:
    'Click a pair to tune it, or two dates to add their pair. Pairs turn from red to blue with their fraction of good windows.',
  drop: 'Click a pair or a date to drop it, and again to restore it.',
};

type Ordinate = 'baseline' | 'azimuth' | 'range';

export const formatGoodFraction = (fraction: number) => `${Math.round(100 * fraction)}%`;

export function tunePair(pair: StackPair): void {
  attempt('Could not select the pair', () => selectStackPair(app, pair));
}

const getQualityColour = (fraction: number) =>
  `color-mix(in oklch decreasing hue, var(--mantine-primary-color-filled) ${formatGoodFraction(fraction)}, var(--mantine-color-red-6))`;

function describePair(summary: FieldSummary | undefined, isIncluded: boolean): string {
  if (!summary) return isIncluded ? 'not measured' : 'dropped';
  return `${formatGoodFraction(summary.goodFraction)} good, misregistration ${formatPair(summary.misregistration, 2)} px`;
}

function describeDate(summary: DateSummary | undefined, isIncluded: boolean): string {
  if (!isIncluded || !summary) return isIncluded ? 'not measured' : 'dropped';
  return summary.flag ?? `misregistration ${formatPair(summary.misregistration, 2)} px`;
}

interface Item {
  readonly id: string;
  readonly label: string;
  readonly colour?: string;
  readonly isIncluded: boolean;
  readonly isCurrent: boolean;
  readonly shape: ReactNode;
  select(this: void): void;
  toggle(this: void): void;
}

/** Dates against their baseline or misregistration, joined by the pairs. Without either, the pairs are arcs. */
export function NetworkPlot({ view: { images, pairs, network } }: { view: StackView }) {
  const summaries = useApp(selectPairSummaries);
  const series = useApp(selectTimeSeries);
  const selectedId = useApp(selectPairId);
  const { ref, width, height } = useElementSize();
  const [mode, setMode] = useState<keyof typeof MODE_HINTS>('select');
  const [chosenOrdinate, setOrdinate] = useState<Ordinate>('baseline');
  const [anchorId, setAnchorId] = useState<string>();
  const [focusId, setFocusId] = useState<string>();
  const [describedId, setDescribedId] = useState<string>();

  const baselines = useMemo(() => computeBaselines(images.map(({ info }) => info)), [images]);
  const hasBaselines = baselines.some((baseline) => Math.abs(baseline) > 0);
  const ordinate = series ? chosenOrdinate : 'baseline';
  const dateSummaries = images.map(({ info }) =>
    series?.dates.find(({ date }) => date === info.date),
  );
  const values =
    ordinate === 'baseline'
      ? baselines
      : dateSummaries.map((summary) => summary?.misregistration[ordinate] ?? NaN);
  const hasArcs = ordinate === 'baseline' && !hasBaselines;
  const days = listElapsedDays(images.map(({ info }) => info.date!));
  const { min, max } = computeExtent([0, ...values]);
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const left = hasArcs ? MARGIN.right : MARGIN.left;
  const getX = (index: number) => left + ((right - left) * days[index]) / days.at(-1)!;
  const toY = (value: number) =>
    bottom - ((bottom - MARGIN.top) * (value - min)) / (max - min || 1);
  const getY = (index: number) => (hasArcs ? bottom : toY(values[index] || 0));
  const maxSpan = pairs.reduce(
    (span, pair) => Math.max(span, days[pair.secondary] - days[pair.reference]),
    0,
  );

  function selectDate(index: number): void {
    const anchor = images.findIndex(({ id }) => id === anchorId);
    if (network.droppedDateIds.includes(images[index].id))
      return setDateIncluded(app, images[index].id, true);
    setAnchorId(anchor < 0 ? images[index].id : undefined);
    if (anchor < 0 || anchor === index) return;
    const pair = { reference: Math.min(anchor, index), secondary: Math.max(anchor, index) };
    const id = getStackPairId(images, pair);
    if (!pairs.some((other) => other.id === id && other.isIncluded)) setPairIncluded(app, id, true);
    tunePair(pair);
  }

  const pairItems = pairs.map((pair): Item => {
    const { id, reference, secondary, isIncluded } = pair;
    const summary = isIncluded ? summaries?.get(id) : undefined;
    const rise = Math.max(1, bottom - MARGIN.top) * ((days[secondary] - days[reference]) / maxSpan);
    const command = hasArcs
      ? `Q${(getX(reference) + getX(secondary)) / 2} ${bottom - 2 * rise}`
      : 'L';
    const path = `M${getX(reference)} ${getY(reference)}${command} ${getX(secondary)} ${getY(secondary)}`;
    return {
      id,
      isIncluded,
      label: `${formatPairDays(images, pair)}: ${describePair(summary, isIncluded)}`,
      colour: summary && getQualityColour(summary.goodFraction),
      isCurrent: id === selectedId,
      shape: (
        <>
          <path d={path} />
          <path d={path} />
        </>
      ),
      select: () => tunePair(pair),
      toggle: () => setPairIncluded(app, id, !isIncluded),
    };
  });
  const dateItems = images.map((image, index): Item => {
    const [summary, isIncluded] = [
      dateSummaries[index],
      !network.droppedDateIds.includes(image.id),
    ];
    const baseline = hasBaselines ? `, baseline ${formatFixed(baselines[index], 0)} m` : '';
    const circle = { cx: getX(index), cy: getY(index), r: 5 };
    return {
      id: image.id,
      isIncluded,
      label: `${formatDay(image)}: ${describeDate(summary, isIncluded)}${baseline}`,
      colour: `var(--mantine-color-${summary?.flag ? 'red-6' : 'dark-0'})`,
      isCurrent: image.id === anchorId,
      shape: (
        <>
          <circle {...circle} />
          <circle {...circle} />
        </>
      ),
      select: () => selectDate(index),
      toggle: () => setDateIncluded(app, image.id, !isIncluded),
    };
  });
  const items = [...pairItems, ...dateItems];
  const tabStop = items.find(({ id }) => id === focusId) ?? dateItems[0];

  function handleKey(event: KeyboardEvent<SVGGElement>, item: Item, index: number): void {
    const { key, currentTarget } = event;
    if (key in ARROW_STEPS) {
      const siblings = [...currentTarget.parentElement!.children] as SVGElement[];
      siblings.at((index + ARROW_STEPS[key]) % items.length)?.focus();
    } else if (key === 'Enter' || key === ' ') (mode === 'drop' ? item.toggle : item.select)();
    else if (key === 'Delete' || key === 'Backspace') item.toggle();
    else if (key === 'Escape') setAnchorId(undefined);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  const labelledIndices: number[] = [];
  const getLabelX = (index: number) =>
    Math.min(Math.max(getX(index), DATE_LABEL_PX / 2), width - DATE_LABEL_PX / 2);
  for (const index of images.keys())
    if (index === 0 || getLabelX(index) - getLabelX(labelledIndices.at(-1)!) >= DATE_LABEL_PX)
      labelledIndices.push(index);
  const ticks = hasArcs ? [] : listMultiples(min, max, floorToNiceStep((max - min || 1) / 2));
  const anchorHint = anchorId && 'Click another date to add or select their pair.';

  return (
    <section aria-label="Network plot">
      <div className={classes.heading}>
        <h2>Network</h2>
        {series && (
          <NativeSelect
            aria-label="Vertical axis"
            value={ordinate}
            onChange={(event) => setOrdinate(event.currentTarget.value as Ordinate)}
            data={[
              { value: 'baseline', label: hasBaselines ? 'Baseline, m' : 'Interval' },
              { value: 'azimuth', label: 'Azimuth shift, px' },
              { value: 'range', label: 'Range shift, px' },
            ]}
          />
        )}
        {!series && hasBaselines && <span>Baseline, m</span>}
        <SegmentedControl
          aria-label="A click on the network"
          value={mode}
          onChange={(value) => {
            setMode(value as typeof mode);
            setAnchorId(undefined);
          }}
          data={[
            { value: 'select', label: 'Select' },
            { value: 'drop', label: 'Drop' },
          ]}
        />
      </div>
      <div ref={ref} className={classes.body}>
        {width > 0 && (
          <svg width={width} height={height} className={classes.network}>
            <g aria-hidden>
              {ticks.map((tick) => (
                <g key={tick}>
                  <line x1={left} x2={right} y1={toY(tick)} y2={toY(tick)} />
                  <text x={left - 10} y={toY(tick) + 4} textAnchor="end">
                    {String(Number(tick.toPrecision(3))).replace('-', '−')}
                  </text>
                </g>
              ))}
              {labelledIndices.map((index) => (
                <g key={index}>
                  <line x1={getX(index)} x2={getX(index)} y1={MARGIN.top} y2={bottom + 10} />
                  <text x={getLabelX(index)} y={height - 4} textAnchor="middle">
                    {formatDay(images[index])}
                  </text>
                </g>
              ))}
            </g>
            <g>
              {items.map((item, index) => (
                <g
                  key={item.id}
                  // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- SVG has no button element
                  role="button"
                  tabIndex={item === tabStop ? 0 : -1}
                  aria-label={item.label}
                  aria-current={item.isCurrent}
                  aria-keyshortcuts="ArrowLeft ArrowRight Enter Delete"
                  data-dropped={!item.isIncluded || undefined}
                  style={{ color: item.colour }}
                  onClick={mode === 'drop' ? item.toggle : item.select}
                  onKeyDown={(event) => handleKey(event, item, index)}
                  onFocus={() => {
                    setFocusId(item.id);
                    setDescribedId(item.id);
                  }}
                  onBlur={() => setDescribedId(undefined)}
                  onPointerEnter={() => setDescribedId(item.id)}
                  onPointerLeave={() => setDescribedId(undefined)}
                >
                  {item.shape}
                </g>
              ))}
            </g>
          </svg>
        )}
      </div>
      <span className={classes.caption}>
        {items.find(({ id }) => id === describedId)?.label ?? anchorHint ?? MODE_HINTS[mode]}
      </span>
    </section>
  );
}
