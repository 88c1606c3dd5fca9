import { Button, Group } from '@mantine/core';
import { toPathedFile } from '../../../io/sources/blob-files';
import { Note } from '../../components/Note';
import { pickFiles } from '../../components/pick-files';
import { openGivenFiles } from '../images/choose-files';
import {
  type Sources,
  reopenByHandles,
  reopenFromFiles,
  storedSourcesQuery,
} from '../../persistence/file-handles';
import { app, attempt, useApp, useTasks } from '../../app';
import {
  confirmCopies,
  continueLastSession,
  dismissRestoredPair,
  findOriginals,
  formatPairName,
} from '../../persistence/restore';
import { DRAFT_PAIR_ID } from '../../../model/project';
import { selectHasPair, selectPairId, selectProject, selectStack } from '../../store/project';
import { selectResult } from '../../store/query';
import { IMAGE_ROLES } from '../../../model/raster';

const MAX_NAMES = 6;
const ERROR_TITLE = 'Could not reopen the files';

function formatPaths(paths: readonly string[]): string {
  const rest = paths.length > MAX_NAMES ? ` and ${paths.length - MAX_NAMES} more` : '';
  return paths.slice(0, MAX_NAMES).join(', ') + rest;
}

async function chooseSourceFiles(sources?: Sources): Promise<void> {
  const files = await pickFiles({ multiple: true });
  if (sources && (await reopenFromFiles(app, sources, files))) return;
  openGivenFiles(Promise.resolve(files.map(toPathedFile)));
}

function renderActions(actions: Record<string, (() => unknown) | undefined>) {
  return (
    <Group gap={6}>
      {Object.entries(actions).map(
        ([label, action]) =>
          action && (
            <Button key={label} size="compact-xs" onClick={() => attempt(ERROR_TITLE, action)}>
              {label}
            </Button>
          ),
      )}
    </Group>
  );
}

/** Prompts for the image files of a restored pair. */
export function ReopenNote() {
  const { acquisitions, selection } = useApp(selectProject);
  const isUnopened = useApp(
    (store) => selectPairId(store) !== DRAFT_PAIR_ID && !selectHasPair(store),
  );
  const sources = useApp((store) => selectResult(store, storedSourcesQuery)?.output);
  const hasStack = useApp((store) => selectStack(store) !== undefined);
  const lastSession = useTasks((tasks) => tasks.lastSession);
  const originalNames = useApp((store) => formatPairName(findOriginals(store) ?? []));
  const selected = IMAGE_ROLES.flatMap((slot) => acquisitions.get(selection[slot] ?? '') ?? []);
  const dismiss = () => dismissRestoredPair(app);
  if (isUnopened && selected.every(({ paths, sample }) => paths.length > 0 && !sample)) {
    const actions = renderActions({
      'Reopen the files': sources?.handles.length ? () => reopenByHandles(app, sources) : undefined,
      'Choose the files': () => chooseSourceFiles(sources),
      'Start a new pair': dismiss,
    });
    return (
      <Note action={actions}>
        Your work was restored. To see its images and run again, open{' '}
        {formatPaths([...new Set(selected.flatMap(({ paths }) => paths))])}
        {hasStack && ' and the other dates of the stack'}.
      </Note>
    );
  }
  if (lastSession) {
    const actions = renderActions({
      Continue: () => continueLastSession(app),
      'Start a new pair': dismiss,
    });
    return <Note action={actions}>Last time you worked on {lastSession.label}.</Note>;
  }
  if (originalNames) {
    const actions = renderActions({
      'They are copies': () => confirmCopies(app),
      'They are other images': dismiss,
    });
    return (
      <Note level="warning" action={actions}>
        These files look like {originalNames}, but were modified at another time. If they are
        copies, the work done on those can be shown here.
      </Note>
    );
  }
  return null;
}
