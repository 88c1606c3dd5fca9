import { Button, Group, Stack, Text } from '@mantine/core';
import { FolderOpen, Pentagon, X } from 'lucide-react';
import { rasterizeMask } from '../../../model/pixel-mask';
import { getSize } from '../../../model/raster';
import { app, attempt, useApp } from '../../app';
import { IconButton } from '../../components/IconButton';
import { Hint } from '../../components/Note';
import { Section } from '../../components/Section';
import { createSelector } from '../../store/app-store';
import { drawOnMap } from '../../store/drawing';
import { selectReferenceInfo } from '../../store/project';
import { chooseGroundFiles } from '../images/choose-files';
import { addDrawnMask, removeMaskPart, selectMask } from './mask';

async function drawMask(): Promise<void> {
  const ring = await drawOnMap('polygon', 'Outline the pixels to leave out');
  if (ring) addDrawnMask(app, ring);
}

const selectSummary = createSelector(
  (store) => [selectMask(store), selectReferenceInfo(store)],
  (parts, reference) => {
    if (parts.length === 0 || !reference) return undefined;
    const { fraction } = rasterizeMask(parts, getSize(reference));
    return `${Number((100 * fraction).toPrecision(2))}% of the reference`;
  },
);

export function MaskSection() {
  const parts = useApp(selectMask);
  const summary = useApp(selectSummary);
  const hasReference = useApp(selectReferenceInfo) !== undefined;
  return (
    <Section title="Mask" summary={summary} defaultOpen={false}>
      <Stack gap={8} data-ground="mask">
        <Group gap={6} grow>
          <Button
            leftSection={<Pentagon size={14} />}
            disabled={!hasReference}
            onClick={() => attempt('Could not add the polygon', drawMask)}
          >
            Draw a mask
          </Button>
          <Button
            leftSection={<FolderOpen size={14} />}
            disabled={!hasReference}
            onClick={() => chooseGroundFiles('mask')}
          >
            Load a mask
          </Button>
        </Group>
        {parts.map((part, index) => (
          <Group key={index} justify="space-between" wrap="nowrap">
            <Text size="xs" truncate>
              {part.name}
            </Text>
            <IconButton
              icon={X}
              label={`Remove ${part.name}`}
              onClick={() => removeMaskPart(app, part)}
            />
          </Group>
        ))}
        <Hint>
          {summary
            ? `${summary} takes no part in any window.`
            : 'Masked pixels take no part in any window. Drop a raster (nonzero is masked), GeoJSON or a zipped shapefile here.'}
        </Hint>
      </Stack>
    </Section>
  );
}
