import { Button, Group, Modal, SimpleGrid, Stack, Text } from '@mantine/core';
import { X } from 'lucide-react';
import { useState } from 'react';
import { getErrorMessage } from '../../../core/errors';
import type { Plane } from '../../../core/plane';
import { computeQuantileInPlace, filterFinite } from '../../../core/statistics';
import { app, useApp } from '../../app';
import { download } from '../../components/download';
import { IconButton } from '../../components/IconButton';
import { Hint, Note } from '../../components/Note';
import { pickFiles } from '../../components/pick-files';
import type { ColourScale } from '../../map/colour-scale';
import type { decomposeFiles } from '../../workers/analysis/stack-operations';
import { createExportFiles } from '../export/export-files';
import { ColourBar } from '../layers/ColourBar';
import { selectShownRun } from '../runs/runs';
import { Picture } from '../tuning/Picture';
import { capitalise, createStackFiles, selectTimeSeries } from './time-series';

const SCALE_SAMPLES = 16_000;

function createCentredScale({ values }: Plane): ColourScale {
  const max = computeQuantileInPlace(filterFinite(values, SCALE_SAMPLES).map(Math.abs), 0.98) || 1;
  return { table: 'vik', min: -max, max };
}

/** Solves geocoded results for east, north and up. It keeps its list while closed, so that the user can add the result of another track. */
export function DecomposeDialog({ isOpen, onClose }: { isOpen: boolean; onClose: () => void }) {
  const hasRun = useApp((store) => selectShownRun(store)?.status === 'done');
  const hasSeries = useApp((store) => selectTimeSeries(store) !== undefined);
  const [files, setFiles] = useState<readonly File[]>([]);
  const [result, setResult] = useState<Awaited<ReturnType<typeof decomposeFiles>>>();
  const [error, setError] = useState<string>();
  const [isBusy, setIsBusy] = useState(false);

  async function updateFiles(listFiles: () => Promise<readonly File[]>): Promise<void> {
    setIsBusy(true);
    try {
      const next = await listFiles();
      setFiles(next);
      setError(undefined);
      setResult(undefined);
      if (next.length > 1) setResult(await app.workers.callAnalysis('decomposeFiles', next));
    } catch (reason) {
      setError(getErrorMessage(reason));
    }
    setIsBusy(false);
  }
  const renderAddButton = (label: string, listAdded: () => Promise<File[]>) => (
    <Button
      disabled={isBusy}
      onClick={() => void updateFiles(async () => [...files, ...(await listAdded())])}
    >
      {label}
    </Button>
  );

  return (
    <Modal
      opened={isOpen}
      onClose={onClose}
      title="East, north and up from several tracks"
      size={760}
    >
      <Stack gap="sm">
        <Hint>
          Add two or more geocoded results of different tracks, such as an ascending and a
          descending one. The list stays while you open and run another pair.
        </Hint>
        {files.map((file, index) => (
          <Group key={index} justify="space-between" wrap="nowrap" my={-4}>
            <Text truncate>{file.name}</Text>
            <IconButton
              icon={X}
              label={`Remove ${file.name}`}
              disabled={isBusy}
              onClick={() => void updateFiles(async () => files.toSpliced(index, 1))}
            />
          </Group>
        ))}
        {error && <Note level="error">{error}</Note>}
        <SimpleGrid cols={3}>
          {result?.components.map(({ name, unit, plane }) => (
            <div key={name}>
              <Picture
                label={capitalise(name)}
                note={unit}
                plane={plane}
                createScale={createCentredScale}
                keepsAspect
              />
              <ColourBar scale={createCentredScale(plane)} label={name} unit={unit} hidesHeading />
            </div>
          ))}
        </SimpleGrid>
        {result?.notes.map((note) => (
          <Note key={note}>{note}</Note>
        ))}
        <Group gap="xs">
          {renderAddButton('Add GeoTIFFs…', () =>
            pickFiles({ multiple: true, accept: '.tif,.tiff' }),
          )}
          {hasRun &&
            renderAddButton('Add the shown run', async () =>
              (await createExportFiles(app, 'geotiff', { isGeocoded: true })).slice(0, 1),
            )}
          {hasSeries &&
            renderAddButton('Add the stack’s velocity', () =>
              createStackFiles(app, 'velocity.tif'),
            )}
          <Button
            ml="auto"
            variant="filled"
            loading={isBusy}
            disabled={!result}
            onClick={() => result && download(result.file.name, result.file)}
          >
            Save GeoTIFF
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
