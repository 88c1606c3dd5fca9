import { Button, Text } from '@mantine/core';
import { formatCount } from '../../../core/format';
import type { FileIssue } from '../../../io/errors';
import { Note } from '../../components/Note';
import { Fold } from '../../components/Section';
import { app, useTasks } from '../../app';
import { setOpening } from './images';

const MAX_VISIBLE = 2;
const MAX_LISTED = 50;

const isIncomplete = ({ kind }: FileIssue) => kind === 'no-header' || kind === 'missing-files';

function IssueNote({ issue }: { issue: FileIssue }) {
  const file = useTasks(({ opening: { unusedFiles } }) =>
    unusedFiles.find(({ path }) => path === issue.path),
  );
  const layoutButton = issue.kind === 'no-header' && file && (
    <Button size="compact-xs" onClick={() => setOpening(app, { headerlessFile: file })}>
      Enter its layout
    </Button>
  );
  return (
    <Note level={isIncomplete(issue) ? 'warning' : 'error'} action={layoutButton}>
      {issue.message}
    </Note>
  );
}

/** The issues of files that gave no image, listed until the files are completed or cleared. */
export function FileIssues() {
  const issues = useTasks(({ opening }) => opening.issues);
  const areMinor = useTasks(({ opening }) => opening.areIssuesMinor);
  if (issues.length === 0) return null;
  const notes = issues
    .toSorted((a, b) => Number(isIncomplete(a)) - Number(isIncomplete(b)))
    .slice(0, MAX_LISTED)
    .map((issue) => <IssueNote key={issue.message} issue={issue} />);
  const visibleCount = areMinor ? 0 : MAX_VISIBLE;
  const clearButton = (
    <Button
      size="compact-xs"
      variant="subtle"
      color="gray"
      onClick={() => setOpening(app, { unusedFiles: [], issues: [] })}
    >
      Clear these files
    </Button>
  );
  return (
    <>
      {notes.slice(0, visibleCount)}
      {issues.length > visibleCount ? (
        <Fold
          title="Other files that gave no image"
          summary={formatCount(issues.length - visibleCount)}
        >
          {notes.slice(visibleCount)}
          {issues.length > MAX_LISTED && (
            <Text size="xs">And {formatCount(issues.length - MAX_LISTED)} more.</Text>
          )}
          {clearButton}
        </Fold>
      ) : (
        clearButton
      )}
    </>
  );
}
