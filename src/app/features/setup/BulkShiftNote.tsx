import { Anchor } from '@mantine/core';
import { formatPair } from '../../../core/format';
import { needsCentring } from '../../../model/gross-source';
import { Hint, Note } from '../../components/Note';
import { app, useApp } from '../../app';
import { selectIsGrossPending, selectRunConfig, setGrossSource } from './run-config';

/** Reports a detected bulk shift, with a button that rejects it. */
export function BulkShiftNote() {
  const isChecking = useApp(selectIsGrossPending);
  const { gross, params } = useApp(selectRunConfig);
  if (isChecking) {
    return <Hint>Checking for a bulk shift…</Hint>;
  }
  if (gross?.kind !== 'bulk') return null;
  const message = `Found a bulk shift of ${formatPair(gross.shift)} px.`;
  if (!needsCentring(gross.shift, params))
    return <Note>{message} The search already covers it.</Note>;
  return (
    <Note>
      {message} Searches are centred on it.{' '}
      <Anchor
        component="button"
        inherit
        underline="always"
        aria-label="Undo the bulk shift"
        onClick={() => setGrossSource(app, { kind: 'constant' })}
      >
        Undo
      </Anchor>
    </Note>
  );
}
