import { Text, UnstyledButton } from '@mantine/core';
import { FolderOpen, Plus, Ruler, X } from 'lucide-react';
import { IconButton } from '../../components/IconButton';
import { Hint } from '../../components/Note';
import { chooseFiles } from './choose-files';
import { describeDateTime, describeSize, describeGeometry, describeType } from './describe-image';
import classes from './ImageCard.module.css';
import { MetadataEditor } from './MetadataEditor';
import { app, attempt, useApp } from '../../app';
import { enqueueOpening, openImages, setOpening } from './images';
import { getOpenChoice, HEADERLESS_FORMAT } from './open-files';
import { selectReferenceHandle, selectSecondaryHandle } from '../../store/project';
import type { ImageRole } from '../../../model/raster';

export const SLOT_LABELS = { reference: 'Reference', secondary: 'Secondary' };

/** One slot: the metadata of its image, or a button that opens one. */
export function ImageCard({ slot }: { slot: ImageRole }) {
  const info = useApp(slot === 'reference' ? selectReferenceHandle : selectSecondaryHandle)?.info;
  const label = <span className={classes.slot}>{SLOT_LABELS[slot]}</span>;
  const chooseImage = () => chooseFiles(slot);
  return (
    <fieldset aria-label={SLOT_LABELS[slot]} data-slot={slot}>
      {info ? (
        <div className={classes.filled}>
          <div className={classes.top}>
            {label}
            {info.format === HEADERLESS_FORMAT && (
              <IconButton
                size={22}
                icon={Ruler}
                label={`Edit the ${slot}’s width and sample type`}
                onClick={() =>
                  setOpening(app, {
                    headerlessFile: getOpenChoice(app)[slot]?.files[0],
                    target: slot,
                  })
                }
              />
            )}
            <MetadataEditor slot={slot} info={info} />
            <IconButton
              size={22}
              icon={FolderOpen}
              label={`Choose the ${slot}`}
              onClick={chooseImage}
            />
            <IconButton
              size={22}
              icon={X}
              label={`Close the ${slot}`}
              onClick={() =>
                attempt(`Could not close the ${slot}`, () =>
                  enqueueOpening(app, () => openImages(app, { [slot]: undefined })),
                )
              }
            />
          </div>
          <Text fw={500} truncate title={info.name}>
            {info.name}
          </Text>
          <Hint>
            {info.format} · {describeSize(info)} · {describeType(info)}
          </Hint>
          <Hint>
            {describeDateTime(info)} · {describeGeometry(info)}
          </Hint>
        </div>
      ) : (
        <UnstyledButton className={classes.empty} onClick={chooseImage}>
          <span className={classes.top}>
            {label}
            <Plus size={15} />
          </span>
          <Text span display="block" size="xs" c="dimmed">
            The {slot === 'reference' ? 'earlier' : 'later'} image, with its sidecar
          </Text>
        </UnstyledButton>
      )}
    </fieldset>
  );
}
