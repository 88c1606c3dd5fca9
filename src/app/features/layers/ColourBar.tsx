import { useElementSize } from '@mantine/hooks';
import { getCssColour, computeColourBarTicks, type ColourScale } from '../../map/colour-scale';
import { getSwatches, type LayerView } from '../../map/layer-view';
import type { ColourTableName } from '../../store/layers';
import classes from './ColourBar.module.css';

const STOP_COUNT = 33;

/** A CSS gradient that runs through a table between two fractions of an element's width. */
export function formatGradient(table: ColourTableName, from = 0, to = 1): string {
  const stops = Array.from({ length: STOP_COUNT }, (_, stop) => {
    const fraction = stop / (STOP_COUNT - 1);
    return `${getCssColour(table, fraction)} ${(100 * (from + fraction * (to - from))).toFixed(2)}%`;
  });
  return `linear-gradient(to right, ${stops.join(', ')})`;
}

interface Props {
  readonly scale: ColourScale;
  readonly label: string;
  readonly unit?: string;
  /** Omits the visible heading. The accessible name keeps the label and unit. */
  readonly hidesHeading?: boolean;
}

/** A colour scale with its end values and ticks. It is as wide as its parent. */
export function ColourBar({ scale, label, unit = '', hidesHeading }: Props) {
  const { ref, width } = useElementSize();
  const ticks = computeColourBarTicks(scale, width || 1);
  const name = `${label}: ${ticks[0].text} to ${ticks[ticks.length - 1].text} ${unit}`.trim();
  return (
    <figure ref={ref} className={classes.figure} aria-label={name}>
      {!hidesHeading && (
        <div className={classes.heading}>
          <span>{label}</span>
          <span className={classes.unit}>{unit}</span>
        </div>
      )}
      <div className={classes.bar} style={{ background: formatGradient(scale.table) }} />
      <div className={classes.ticks}>
        {ticks.map(({ fraction, text }, index) => (
          <span key={index} style={{ left: `${100 * fraction}%` }}>
            {text}
          </span>
        ))}
      </div>
    </figure>
  );
}

/** The legend of one layer: a colour bar, or named swatches. */
export function LayerLegend({ view, hidesHeading }: { view: LayerView; hidesHeading?: boolean }) {
  const { label, unit, scale } = view;
  const swatches = getSwatches(view);
  if (!swatches)
    return <ColourBar scale={scale} label={label} unit={unit} hidesHeading={hidesHeading} />;
  return (
    <figure className={classes.figure} aria-label={label}>
      {!hidesHeading && <div className={classes.heading}>{label}</div>}
      <ul className={classes.swatches}>
        {swatches.map(({ name, colour }) => (
          <li key={name}>
            <i style={{ background: colour }} />
            {name}
          </li>
        ))}
      </ul>
    </figure>
  );
}
