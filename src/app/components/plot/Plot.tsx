import { useElementSize, useMergedRef } from '@mantine/hooks';
import { useEffectEvent, useLayoutEffect, useRef } from 'react';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import {
  createPlotData,
  createPlotOptions,
  getSeriesColour,
  type PlotContent,
} from './plot-options';
import classes from './Plot.module.css';

interface PlotProps extends PlotContent {
  /** The accessible name. */
  readonly label: string;
  readonly height?: number;
  /** A click, as the index of the nearest x. Offer the same choice by keyboard beside the plot. */
  readonly onPick?: (index: number) => void;
}

/** A plot as wide as its parent. Each render redraws it. */
export function Plot({ label, height = 150, onPick, ...content }: PlotProps) {
  const host = useRef<HTMLDivElement>(null);
  const { ref: sizeRef, width } = useElementSize<HTMLDivElement>();
  const ref = useMergedRef(host, sizeRef);
  const handlePick = useEffectEvent((index: number) => onPick?.(index));

  useLayoutEffect(() => {
    if (!host.current || width === 0) return undefined;
    const plot = new uPlot(
      createPlotOptions(content, { width, height }),
      createPlotData(content),
      host.current,
    );
    plot.over.onclick = ({ offsetX }) => handlePick(plot.posToIdx(offsetX));
    return () => plot.destroy();
  });

  return (
    <figure className={classes.figure} aria-label={label}>
      <div ref={ref} className={classes.plot} style={{ height, cursor: onPick && 'pointer' }} />
      {content.series.length > 1 && (
        <div className={classes.legend}>
          {content.series.map((series, index) => (
            <span key={series.label}>
              <i style={{ background: getSeriesColour(series, index) }} />
              {series.label}
            </span>
          ))}
        </div>
      )}
    </figure>
  );
}
