import { Tooltip } from '@mantine/core';
import type { ReactNode } from 'react';
import classes from './Field.module.css';

export interface FieldLabel {
  readonly label: string;
  readonly unit?: string;
  /** One line that explains the field, shown while it is hovered or holds the focus. */
  readonly help?: string;
}

/** One row of a form: a label and unit at the left, controls with their own `aria-label` at the right. */
export function Field(props: FieldLabel & { error?: string; children: ReactNode }) {
  const { label, unit, help, error, children } = props;
  return (
    <Tooltip label={help} disabled={!help} position="right" offset={18}>
      <div className={classes.field}>
        <span className={classes.label}>
          {label} {unit && <span className={classes.unit}>{unit}</span>}
        </span>
        <div className={classes.controls}>{children}</div>
        {error && (
          <span role="alert" className={classes.error}>
            {error}
          </span>
        )}
      </div>
    </Tooltip>
  );
}

/** Column headings for the pair fields below. */
export function AxisHeadings() {
  return (
    <div className={`${classes.field} ${classes.headings}`} aria-hidden>
      <span />
      <div className={classes.controls}>
        <span>Azimuth ↓</span>
        <span>Range →</span>
      </div>
    </div>
  );
}
