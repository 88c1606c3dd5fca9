import { Loader, Menu, Stack } from '@mantine/core';
import { ArrowUpDown, Ellipsis, FolderOpen } from 'lucide-react';
import { SAMPLE_NAMES, SAMPLES } from '../../../simulate/sample-list';
import { listPairNotes } from '../../../io/datasets/select';
import { IconButton } from '../../components/IconButton';
import { Note } from '../../components/Note';
import { Section } from '../../components/Section';
import { ReopenNote } from '../project/ReopenNote';
import { chooseFiles, chooseDirectory } from './choose-files';
import { describeDate } from './describe-image';
import { FileIssues } from './FileIssues';
import { ImageCard } from './ImageCard';
import { app, attempt, useApp, useTasks } from '../../app';
import { getOpenChoice } from './open-files';
import { openSample, setOpening, swapImages } from './images';
import { selectAcquisition, selectHasImage, selectPairHandle } from '../../store/project';
import { IMAGE_ROLES } from '../../../model/raster';

function Actions() {
  const isBusy = useTasks(({ opening: { activity } }) => activity !== undefined);
  const hasOthers = useTasks(({ opening: { found } }) => found.length > 1);
  const isEmpty = !useApp(selectHasImage);
  return (
    <>
      {isBusy && <Loader size={14} mr={6} />}
      <IconButton
        icon={ArrowUpDown}
        label="Swap the images"
        disabled={isEmpty}
        onClick={() => attempt('Could not swap the images', () => swapImages(app))}
      />
      <IconButton icon={FolderOpen} label="Open files" onClick={() => chooseFiles()} />
      <Menu position="bottom-end">
        <Menu.Target>
          <IconButton icon={Ellipsis} label="More ways to open" />
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item onClick={chooseDirectory}>Open a directory…</Menu.Item>
          <Menu.Item
            disabled={!hasOthers}
            onClick={() => setOpening(app, { proposedChoice: getOpenChoice(app) })}
          >
            Choose among the images found…
          </Menu.Item>
          <Menu.Divider />
          {SAMPLE_NAMES.map((name) => (
            <Menu.Item
              key={name}
              onClick={() => attempt('Could not simulate the sample', () => openSample(app, name))}
            >
              {SAMPLES[name].title}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
    </>
  );
}

export function ImagesSection() {
  const pair = useApp(selectPairHandle);
  const [referenceId, secondaryId] = IMAGE_ROLES.map(
    (slot) => selectAcquisition(app, slot)?.contentId,
  );
  const infos = pair && ([pair.reference.info, pair.secondary.info] as const);
  return (
    <Section
      title="Images"
      summary={infos?.every(({ date }) => date) && infos.map(describeDate).join(' → ')}
      actions={<Actions />}
    >
      <ReopenNote />
      <Stack gap={6}>
        {IMAGE_ROLES.map((slot) => (
          <ImageCard key={slot} slot={slot} />
        ))}
      </Stack>
      {pair && referenceId === secondaryId && (
        <Note level="warning">
          The reference and the secondary are the same image, so all offsets will be zero.
        </Note>
      )}
      {infos &&
        listPairNotes(...infos, pair.terrain !== undefined).map((note) => (
          <Note key={note}>{note}</Note>
        ))}
      <FileIssues />
    </Section>
  );
}
