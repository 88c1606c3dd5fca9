/* oxlint-disable jsx-a11y/no-noninteractive-tabindex, jsx-a11y/no-noninteractive-element-interactions -- ARIA's window splitter is a focusable separator. */
import { resizeSidebar, SIDEBAR_WIDTHS, useLayout } from '../store/layout';
import classes from './Sidebar.module.css';

const KEY_STEPS: Readonly<Record<string, number>> = { ArrowLeft: -20, ArrowRight: 20 };

export function SidebarResizer() {
  const width = useLayout((layout) => layout.sidebarWidth);
  return (
    <hr
      tabIndex={0}
      aria-label="Sidebar width"
      aria-orientation="vertical"
      aria-valuemin={SIDEBAR_WIDTHS.min}
      aria-valuemax={SIDEBAR_WIDTHS.max}
      aria-valuenow={width}
      className={classes.resizer}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        if (currentTarget.hasPointerCapture(pointerId)) resizeSidebar(clientX);
      }}
      onKeyDown={(event) => {
        if (!(event.key in KEY_STEPS)) return;
        event.preventDefault();
        resizeSidebar(width + KEY_STEPS[event.key]);
      }}
    />
  );
}
