import { Text } from '@mantine/core';
import { CircleAlert, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Notice } from '../store/notices';
import classes from './Note.module.css';

const ICONS = { info: Info, warning: TriangleAlert, error: CircleAlert };

interface NoteProps {
  readonly level?: Notice['level'];
  /** A button that applies a suggested fix. */
  readonly action?: ReactNode;
  readonly children: ReactNode;
}

/** An inline message. */
export function Note({ level = 'info', action, children }: NoteProps) {
  const Icon = ICONS[level];
  return (
    <div className={classes.note} data-level={level} role={level === 'error' ? 'alert' : 'status'}>
      <Icon size={14} className={classes.icon} />
      <div className={classes.text}>
        <div>{children}</div>
        {action}
      </div>
    </div>
  );
}

/** Small secondary text. */
export function Hint({ children }: { children: ReactNode }) {
  return (
    <Text size="xs" c="dimmed">
      {children}
    </Text>
  );
}
