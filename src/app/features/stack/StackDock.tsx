import { Button, Group, NativeSelect, Slider, Text } from '@mantine/core';
import { useElementSize } from '@mantine/hooks';
import { Download } from 'lucide-react';
import { computeExtent } from '../../../core/statistics';
import { MILLISECONDS_PER_DAY } from '../../../model/acquisition-time';
import { listElapsedDays } from '../../../model/stack';
import { windowCentre } from '../../../model/window-grid';
import { app, attempt, useApp } from '../../app';
import { download } from '../../components/download';
import { IconButton } from '../../components/IconButton';
import { Hint } from '../../components/Note';
import { Plot } from '../../components/plot/Plot';
import type { PlotContent } from '../../components/plot/plot-options';
import { showLayer } from '../../store/layers';
import { selectResult } from '../../store/query';
import { revealOnMap } from '../../store/view';
import type { getCellSeries } from '../../workers/analysis/stack-operations';
import {
  CELL_ID,
  focusPin,
  formatPinName,
  inspectCell,
  selectActiveWindow,
  selectWindows,
} from '../tuning/pins';
import { NetworkPlot, tunePair } from './NetworkPlot';
import { selectStackSettings, selectStackView } from './stack';
import classes from './stack.module.css';
import {
  capitalise,
  createSeriesCsv,
  selectDateIndex,
  selectIsGridShown,
  selectTimeSeries,
  seriesQuery,
  type TimeSeries,
} from './time-series';

const LEGEND_PX = 17;
const MAX_LISTED_POINTS = 1000;
const AXIS_MARGIN = 0.06;

export function saveSeriesCsv(): void {
  attempt('Could not export the time series', async () => {
    const file = await createSeriesCsv(app);
    download(file.name, file);
  });
}

function showDate({ dates }: TimeSeries, index: number): void {
  app.tasks.setState({ stackDate: dates[index].date });
  if (!app.layers.getState().visible.some((id) => id.startsWith('displacement')))
    showLayer('displacement');
}

function padExtent(values: readonly number[]) {
  const { min, max } = computeExtent([0, ...values]);
  const margin = AXIS_MARGIN * (max - min) || 1;
  return { min: min - margin, max: max + margin };
}

/** Each pair is a line from the value of its first date, by what it measured. */
function createSeriesPlot(
  { components, unit }: TimeSeries,
  { dates, pairs }: Awaited<ReturnType<typeof getCellSeries>>,
): PlotContent {
  const days = listElapsedDays(dates.map(({ date }) => date));
  const series = components.map((name, component) => ({
    label: capitalise(name),
    style: 'marked' as const,
    values: dates.map(({ values }) => values[component]),
    errors: dates.map(({ sigmas }) => sigmas[component]),
    segments: pairs.map(({ reference, secondary, values, isUsed }) => {
      const start = dates[reference].values[component];
      return {
        from: [days[reference], start] as const,
        to: [days[secondary], start + values[component]] as const,
        isDashed: !isUsed,
      };
    }),
  }));
  const bounds = series.flatMap(({ values, errors }) =>
    values.flatMap((value, index) => [value - errors[index], value + errors[index]]),
  );
  const formatTick = (day: number) =>
    day > days.at(-1)!
      ? ''
      : new Date(Date.parse(dates[0].date) + day * MILLISECONDS_PER_DAY).toISOString().slice(0, 10);
  return {
    x: days,
    series,
    xAxis: { range: padExtent(days), formatTick, tickSpacePx: 84 },
    yAxis: { label: `Displacement, ${unit}`, range: padExtent(bounds) },
  };
}

/** The pins, the clicked cell and the listed points. A point is shown as the clicked cell. */
function PointPicker() {
  const windows = useApp(selectWindows);
  const active = useApp(selectActiveWindow);
  const points =
    useApp((store) => selectStackSettings(store).points)?.slice(0, MAX_LISTED_POINTS) ?? [];
  const pointIndex = points.findIndex(
    ({ centre }) =>
      active?.id === CELL_ID &&
      centre.azimuth === active.centre.azimuth &&
      centre.range === active.centre.range,
  );
  const options = [
    ...windows.map(({ id, centre }) => ({
      value: `pin ${id}`,
      label: formatPinName(id),
      centre,
      select: () => focusPin(app, id),
    })),
    ...points.map(({ name, centre }, index) => ({
      value: `point ${index}`,
      label: name,
      centre,
      select: () => inspectCell(app, centre),
    })),
  ];
  if (options.length === 0) return null;
  return (
    <NativeSelect
      aria-label="Position of the series"
      maw={150}
      data={options.map(({ value, label }) => ({ value, label }))}
      value={pointIndex < 0 ? `pin ${active?.id}` : `point ${pointIndex}`}
      onChange={({ currentTarget }) => {
        const { select, centre } = options[currentTarget.selectedIndex];
        select();
        revealOnMap(centre);
      }}
    />
  );
}

function SeriesPlot() {
  const series = useApp(selectTimeSeries);
  const result = useApp((store) => selectResult(store, seriesQuery));
  const dateIndex = useApp(selectDateIndex);
  const isGridShown = useApp(selectIsGridShown);
  const { ref, height } = useElementSize();
  const cell = result?.output && { ...result.input, ...result.output };
  const usedCount = cell?.pairs.filter(({ isUsed }) => isUsed).length;
  const centre = cell && windowCentre(cell.series.inversion.request.layout, cell.cell);
  const position =
    centre && `line ${Math.round(centre.azimuth)}, sample ${Math.round(centre.range)}`;

  function renderBody() {
    if (!series) return <Hint>The time series appears here when the pairs have been run.</Hint>;
    if (!isGridShown)
      return (
        <Text size="xs" c="dimmed">
          The series lies in the pixels of the first date.
          <Button
            display="block"
            mx="auto"
            mt={6}
            onClick={() => tunePair({ reference: 0, secondary: 1 })}
          >
            Show the first date
          </Button>
        </Text>
      );
    if (!cell) return <Hint>Click a cell of the map to plot its time series.</Hint>;
    if (usedCount === 0) return <Hint>No pair connects the dates at {position}.</Hint>;
    const content = createSeriesPlot(cell.series, cell);
    return (
      <Plot
        {...content}
        label={`Time series at ${position}, from ${usedCount} of ${cell.pairs.length} pairs`}
        height={Math.max(height - LEGEND_PX, 60)}
        marker={content.x[dateIndex]}
        onPick={(index) => showDate(cell.series, index)}
      />
    );
  }

  const formatDate = (index: number) => series?.dates[index].date.slice(0, 10) ?? '';
  return (
    <section aria-label="Time series">
      <div className={classes.heading}>
        <h2>
          Time series{' '}
          {cell && (
            <Text span size="xs" c="dimmed">
              {usedCount} of {cell.pairs.length} pairs
            </Text>
          )}
        </h2>
        {series && isGridShown && <PointPicker />}
        <IconButton
          icon={Download}
          label="Save the series of pins and points as CSV"
          disabled={!series}
          onClick={saveSeriesCsv}
        />
      </div>
      <div ref={ref} className={classes.body}>
        {renderBody()}
      </div>
      {series && (
        <Group gap="sm" wrap="nowrap" h={24}>
          <Slider
            flex={1}
            thumbLabel="Date of the displacement"
            thumbValueText={formatDate}
            min={0}
            max={series.dates.length - 1}
            marks={series.dates.map((_, value) => ({ value }))}
            value={dateIndex}
            onChange={(index) => showDate(series, index)}
          />
          <Text
            span
            size="xs"
            c={series.dates[dateIndex].flag && 'red.4'}
            title={series.dates[dateIndex].flag}
          >
            {formatDate(dateIndex)}
          </Text>
        </Group>
      )}
    </section>
  );
}

/** The plots of the selected stack, under the map. */
export function StackDock() {
  const view = useApp(selectStackView);
  if (!view) return null;
  return (
    <aside aria-label="Stack plots" className={classes.dock}>
      <NetworkPlot view={view} />
      <SeriesPlot />
    </aside>
  );
}
