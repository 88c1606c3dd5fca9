import { Button } from '@mantine/core';
import { Component, type ReactNode } from 'react';
import { getErrorMessage } from '../../core/errors';
import { Note } from './Note';

/** An error boundary: a render error replaces only this panel. */
export class PanelBoundary extends Component<
  { name: string; children: ReactNode },
  { error?: string }
> {
  override state: { error?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error: getErrorMessage(error) };
  }

  override render() {
    if (this.state.error === undefined) return this.props.children;
    return (
      <Note
        level="error"
        action={
          <Button size="compact-xs" onClick={() => this.setState({ error: undefined })}>
            Try again
          </Button>
        }
      >
        {this.props.name} failed: {this.state.error}
      </Note>
    );
  }
}
