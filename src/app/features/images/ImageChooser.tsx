import { Button, Checkbox, Group, Modal, Radio, Stack, Table, Text } from '@mantine/core';
import { useState } from 'react';
import { getErrorMessage, InputError } from '../../../core/errors';
import { listMainDatasets } from '../../../io/datasets/select';
import { getDirectory } from '../../../io/sources/paths';
import { Note } from '../../components/Note';
import { describeDate, describeSize } from './describe-image';
import { SLOT_LABELS } from './ImageCard';
import {
  type DiscoveredImage,
  type ImageChoice,
  enqueueOpening,
  openImages,
  setOpening,
} from './images';
import { app, useTasks } from '../../app';
import { listCounterparts, MIN_STACK_DATES, openStack } from '../stack/open-stack';
import { findCounterpart } from './sort-into-slots';
import { IMAGE_ROLES, type ImageRole } from '../../../model/raster';

const closeChooser = () => setOpening(app, { proposedChoice: undefined });

function ChooserForm({ proposal }: { proposal: ImageChoice }) {
  const found = useTasks(({ opening }) => opening.found);
  const isBusy = useTasks(({ opening: { activity } }) => activity !== undefined);
  const [choice, setChoice] = useState(proposal);
  const [showsAll, setShowsAll] = useState(false);
  const [error, setError] = useState<string>();
  const plans = found.map(({ plan }) => plan);
  const mainPlans = new Set([
    ...listMainDatasets(plans),
    proposal.reference?.plan,
    proposal.secondary?.plan,
  ]);
  const hiddenCount = plans.filter((plan) => !mainPlans.has(plan)).length;

  function selectImage(slot: ImageRole, image: DiscoveredImage) {
    // Selecting a reference also selects the secondary with its swath, polarisation and burst.
    const others = plans.filter(({ info }) => info.date === choice.secondary?.plan.info.date);
    const match = slot === 'reference' ? findCounterpart(image.plan, others) : undefined;
    const secondary = found.find(({ plan }) => plan === match) ?? choice.secondary;
    setChoice({ ...choice, secondary, [slot]: image });
  }

  const stackImages = choice.reference ? listCounterparts(choice.reference, found) : [];
  async function openAsStack() {
    if (!(await openStack(app, stackImages)))
      throw new InputError(
        `Fewer than ${MIN_STACK_DATES} of these images can be read and share a track.`,
      );
  }
  const open = (operation: () => Promise<void>) =>
    enqueueOpening(app, operation).then(closeChooser, (reason: unknown) =>
      setError(getErrorMessage(reason)),
    );

  return (
    <Stack gap="sm">
      <Table.ScrollContainer type="native" minWidth={0} maxHeight="55dvh">
        <Table stickyHeader highlightOnHover verticalSpacing={6}>
          <Table.Thead>
            <Table.Tr>
              {[...Object.values(SLOT_LABELS), 'Image', 'Date', 'Size', 'Type'].map((heading) => (
                <Table.Th key={heading}>{heading}</Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody style={{ whiteSpace: 'nowrap' }}>
            {found
              .filter(({ plan }) => showsAll || mainPlans.has(plan))
              .map((image) => {
                const { id, label, path, info } = image.plan;
                return (
                  <Table.Tr key={`${image.drop} ${id}`}>
                    {IMAGE_ROLES.map((slot) => (
                      <Table.Td key={slot} w={76}>
                        <Radio
                          name={slot}
                          aria-label={`${SLOT_LABELS[slot]}: ${label}, ${describeDate(info)}`}
                          checked={choice[slot] === image}
                          onChange={() => selectImage(slot, image)}
                        />
                      </Table.Td>
                    ))}
                    <Table.Td style={{ whiteSpace: 'normal', overflowWrap: 'anywhere' }}>
                      {label}
                      {getDirectory(path) && (
                        <Text fz={11} c="dimmed">
                          {getDirectory(path)}
                        </Text>
                      )}
                    </Table.Td>
                    <Table.Td>{describeDate(info)}</Table.Td>
                    <Table.Td>{describeSize(info)}</Table.Td>
                    <Table.Td>{info.sampleType}</Table.Td>
                  </Table.Tr>
                );
              })}
          </Table.Tbody>
        </Table>
      </Table.ScrollContainer>
      {error && <Note level="error">{error}</Note>}
      <Group gap="xs" justify="end">
        {hiddenCount > 0 && (
          <Checkbox
            mr="auto"
            label={`Show ${hiddenCount} more: bursts, geometry and other rasters`}
            checked={showsAll}
            onChange={(event) => setShowsAll(event.currentTarget.checked)}
          />
        )}
        <Button onClick={closeChooser}>Cancel</Button>
        {stackImages.length >= MIN_STACK_DATES && (
          <Button disabled={isBusy} onClick={() => void open(openAsStack)}>
            Open {stackImages.length} dates as a stack
          </Button>
        )}
        <Button
          variant="filled"
          data-autofocus
          loading={isBusy}
          disabled={!choice.reference && !choice.secondary}
          onClick={() => void open(() => openImages(app, choice))}
        >
          Open
        </Button>
      </Group>
    </Stack>
  );
}

/** Asks which images to open when the files hold several. */
export function ImageChooser() {
  const proposal = useTasks(({ opening }) => opening.proposedChoice);
  const latestDrop = useTasks(({ opening: { found } }) => found.at(-1)?.drop);
  return (
    <Modal
      opened={proposal !== undefined}
      onClose={closeChooser}
      title="Choose the images"
      size={860}
    >
      {proposal && <ChooserForm key={latestDrop} proposal={proposal} />}
    </Modal>
  );
}
