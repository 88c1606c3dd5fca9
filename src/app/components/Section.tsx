import { Stack, UnstyledButton } from '@mantine/core';
import { ChevronRight } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { setFold, useLayout } from '../store/layout';
import { PanelBoundary } from './PanelBoundary';
import classes from './Section.module.css';

interface FoldProps {
  /** Must be unique: it is the key of the open state. */
  readonly title: string;
  /** Shown while collapsed. */
  readonly summary?: ReactNode;
  readonly defaultOpen?: boolean;
  /** Small buttons beside the title. */
  readonly actions?: ReactNode;
  readonly children: ReactNode;
}

function Disclosure(props: FoldProps & { className: string; Heading: 'h2' | 'h3' }) {
  const { title, summary, defaultOpen = false, actions, children, className, Heading } = props;
  const isOpen = useLayout(({ folds }) => folds[title] ?? defaultOpen);
  const section = useRef<HTMLElement>(null);
  function toggle() {
    flushSync(() => setFold(title, !isOpen));
    section.current?.scrollIntoView({ block: 'nearest' });
  }
  return (
    <section ref={section} aria-label={title} className={className}>
      <div className={classes.header}>
        <Heading className={classes.heading}>
          <UnstyledButton className={classes.toggle} aria-expanded={isOpen} onClick={toggle}>
            <ChevronRight size={14} className={classes.chevron} />
            {title}
          </UnstyledButton>
        </Heading>
        {!isOpen && summary && <span className={classes.summary}>{summary}</span>}
        {isOpen && actions}
      </div>
      {isOpen && (
        <Stack gap={10} className={classes.body}>
          <PanelBoundary name={title}>{children}</PanelBoundary>
        </Stack>
      )}
    </section>
  );
}

/** A titled, collapsible block of a side panel. */
export function Section({ defaultOpen = true, ...props }: FoldProps) {
  return (
    <Disclosure {...props} defaultOpen={defaultOpen} className={classes.section} Heading="h2" />
  );
}

/** A subsection, collapsed by default. */
export function Fold(props: FoldProps) {
  return <Disclosure {...props} className={classes.fold} Heading="h3" />;
}
