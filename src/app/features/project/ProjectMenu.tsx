import { Button, Group, Menu, Modal, Text } from '@mantine/core';
import { FolderKanban, TriangleAlert } from 'lucide-react';
import { useState, type ComponentProps } from 'react';
import { download } from '../../components/download';
import { MenuEntry } from '../../components/MenuEntry';
import { pickFiles } from '../../components/pick-files';
import { app, attempt, notify, useApp, useTasks } from '../../app';
import { formatCurrentLink } from '../../persistence/url-state';
import { openProject } from '../images/choose-files';
import { selectAcquisition, selectHasPair } from '../../store/project';
import { DecomposeDialog } from '../stack/DecomposeDialog';
import { selectShownRun } from '../runs/runs';
import { writeProjectFile } from '../../persistence/restore';

const EXTENSION = '.driftscope';

const STORAGE_STATUS_LABELS = {
  saved: 'Your work is kept in this browser',
  saving: 'Storing your work…',
  failed: 'Your latest work is not stored',
};

async function saveProject(): Promise<void> {
  const stem =
    selectAcquisition(app, 'reference')?.fileInfo.name.replace(/\.\w+$/, '') ?? 'project';
  download(stem + EXTENSION, await writeProjectFile(app, formatCurrentLink(app)));
}

async function chooseProject(): Promise<void> {
  const [file] = await pickFiles({ accept: EXTENSION });
  if (file) await openProject(file);
}

async function copyLink(): Promise<void> {
  await navigator.clipboard.writeText(new URL(`#${formatCurrentLink(app)}`, location.href).href);
  notify({ level: 'info', title: 'Link copied' });
}

/** Separate from the menu, because `storageStatus` changes twice with every edit. */
function ProjectButton(props: ComponentProps<'button'>) {
  const status = useTasks((tasks) => tasks.storageStatus);
  const icon =
    status === 'failed' ? (
      <TriangleAlert size={14} color="var(--mantine-color-yellow-5)" />
    ) : (
      <FolderKanban size={14} />
    );
  return (
    <Button {...props} leftSection={icon} aria-description={STORAGE_STATUS_LABELS[status]}>
      Project
    </Button>
  );
}

function StorageStatus() {
  const status = useTasks((tasks) => tasks.storageStatus);
  return (
    <>
      <Menu.Label>{STORAGE_STATUS_LABELS[status]}</Menu.Label>
      {status === 'failed' && (
        <MenuEntry
          label="Retry storing"
          hint="After storage space has been freed."
          onClick={() => app.storage.retryWrites()}
        />
      )}
    </>
  );
}

export function ProjectMenu() {
  const hasPair = useApp(selectHasPair);
  const hasRun = useApp((store) => selectShownRun(store) !== undefined);
  const [isDecomposing, setDecomposing] = useState(false);
  const [isConfirming, setConfirming] = useState(false);
  return (
    <>
      <Menu position="bottom-end" width={320}>
        <Menu.Target>
          <ProjectButton />
        </Menu.Target>
        <Menu.Dropdown>
          <MenuEntry
            label="Save project"
            hint="Parameters, view, pins, polygons, profile, steps and runs; not the images."
            disabled={!hasPair && !hasRun}
            onClick={() => attempt('Could not save the project', saveProject)}
          />
          <MenuEntry
            label="Open project"
            hint={`A ${EXTENSION} file.`}
            onClick={() => attempt('Could not open the project', chooseProject)}
          />
          <MenuEntry
            label="Copy link"
            hint="Parameters and view only."
            onClick={() => attempt('Could not copy the link', copyLink)}
          />
          <MenuEntry
            label="Decompose tracks…"
            hint="East, north and up from geocoded results."
            onClick={() => setDecomposing(true)}
          />
          <Menu.Divider />
          <StorageStatus />
          <MenuEntry
            label="Forget other pairs"
            hint="Frees space in the browser’s storage."
            onClick={() => setConfirming(true)}
          />
        </Menu.Dropdown>
      </Menu>
      <DecomposeDialog isOpen={isDecomposing} onClose={() => setDecomposing(false)} />
      <Modal opened={isConfirming} onClose={() => setConfirming(false)} title="Forget other pairs?">
        <Text>
          This deletes the pins, polygons and runs that this browser keeps for every pair but the
          open one and its stack. Images, exports and project files are not touched.
        </Text>
        <Group justify="end" gap="xs" mt="md">
          <Button onClick={() => setConfirming(false)}>Cancel</Button>
          <Button
            c="red.4"
            onClick={() => {
              setConfirming(false);
              attempt('Could not delete the stored work', () => app.storage.forgetOtherPairs());
            }}
          >
            Delete
          </Button>
        </Group>
      </Modal>
    </>
  );
}
