import { Button, Group, Modal, Stack, Text } from '@mantine/core';
import { useEffect, useState } from 'react';
import { mapAxes } from '../../../core/axes';
import { getErrorMessage } from '../../../core/errors';
import { formatCount } from '../../../core/format';
import type { Plane } from '../../../core/plane';
import { computeHeaderlessHeight, type HeaderlessSpec } from '../../../io/datasets/headerless';
import type { PathedFile } from '../../../io/sources/blob-files';
import { getBaseName } from '../../../io/sources/paths';
import { getBounds, getSize } from '../../../model/raster';
import { getBytesPerSample, SAMPLE_TYPES, type SampleType } from '../../../model/sample-type';
import { app, attempt, useTasks } from '../../app';
import { ChoiceField } from '../../components/ChoiceField';
import { Note } from '../../components/Note';
import { NumberField } from '../../components/NumberField';
import { createAmplitudeScale, Picture } from '../tuning/Picture';
import { selectOpening, setOpening } from './images';
import { getOpenChoice, HEADERLESS_FORMAT, openHeaderless } from './open-files';

const THUMBNAIL_PX = 250;
const EMPTY_PLANE: Plane = { height: 1, width: 1, values: Float32Array.of(NaN) };

const TYPE_CHOICES = Object.entries(SAMPLE_TYPES).map(([value, { component, isComplex }]) => ({
  value: value as SampleType,
  label: `${isComplex ? 'complex' : 'real'} ${component}`,
}));

/** `target` outlives the dialog only for a file that is still waiting for its layout. */
function closeDialog(): void {
  const { headerlessFile, unusedFiles, target } = selectOpening(app);
  const isWaiting = unusedFiles.some((file) => file === headerlessFile);
  setOpening(app, { headerlessFile: undefined, target: isWaiting ? target : undefined });
}

/** The layout of an open image, since a pair nearly always shares one. Width 0 is unset. */
function createInitialSpec(): HeaderlessSpec {
  const open = getOpenChoice(app);
  const { info, layout } =
    (open[selectOpening(app).target ?? 'reference'] ?? open.reference ?? open.secondary)?.plan ??
    {};
  const { width = 0, sampleType = 'CFloat32', byteOrder = 'little', format } = info ?? {};
  const headerBytes = format === HEADERLESS_FORMAT && layout?.kind === 'raw' ? layout.offset : 0;
  return { width, sampleType, byteOrder, headerBytes };
}

/** Reads whole rows only, so that a width that does not divide the file has a thumbnail too. */
async function readThumbnail(
  { path, file }: PathedFile,
  spec: HeaderlessSpec,
  signal: AbortSignal,
) {
  const { callReader, registerImage, closeImage } = app.workers;
  const rowBytes = spec.width * getBytesPerSample(spec.sampleType);
  const excessBytes = (file.size - (spec.headerBytes ?? 0)) % rowBytes;
  const truncated = { path, file: file.slice(0, file.size - excessBytes) };
  const plan = await callReader('describeHeaderless', { file: truncated, spec }, { signal });
  const imageId = await registerImage({ plan, files: [truncated] });
  const step = mapAxes((axis) => Math.ceil(getSize(plan.info)[axis] / THUMBNAIL_PX));
  const request = { imageId, rect: getBounds(plan.info), step, tileWidth: THUMBNAIL_PX };
  const [plane] = await callReader('readOverviewTiles', request, { signal }).finally(() =>
    closeImage(imageId),
  );
  return plane;
}

function Thumbnail({ file, spec }: { file: PathedFile; spec: HeaderlessSpec }) {
  const [plane, setPlane] = useState(EMPTY_PLANE);
  useEffect(() => {
    const controller = new AbortController();
    // The form, or Open, reports why a layout cannot be read.
    void readThumbnail(file, spec, controller.signal)
      .catch(() => EMPTY_PLANE)
      .then((next) => controller.signal.aborted || setPlane(next));
    return () => controller.abort();
  }, [file, spec]);
  const note = 'A wrong width shears it';
  return <Picture label="Preview" note={note} plane={plane} createScale={createAmplitudeScale} />;
}

function validateSpec({ path, file }: PathedFile, spec: HeaderlessSpec) {
  try {
    return { height: computeHeaderlessHeight(getBaseName(path), file.size, spec) };
  } catch (error) {
    return { error: spec.width > 0 && getErrorMessage(error) };
  }
}

function HeaderlessForm({ file }: { file: PathedFile }) {
  const [spec, setSpec] = useState(createInitialSpec);
  const editSpec = (changes: Partial<HeaderlessSpec>) => setSpec({ ...spec, ...changes });
  const { height, error } = validateSpec(file, spec);
  return (
    <Stack gap={10}>
      <Text style={{ overflowWrap: 'anywhere' }}>
        {getBaseName(file.path)}, {formatCount(file.file.size)} bytes
      </Text>
      {/* The thumbnail sets the height: a message that appears on blur must not move Open. */}
      <div style={{ display: 'grid', gridTemplateColumns: `1fr ${THUMBNAIL_PX}px`, gap: 16 }}>
        <Stack gap={10}>
          <NumberField
            label="Width"
            unit="samples"
            integer
            min={1}
            value={spec.width || undefined}
            onChange={(width) => editSpec({ width })}
          />
          <ChoiceField
            label="Sample type"
            choices={TYPE_CHOICES}
            value={spec.sampleType}
            onChange={(sampleType) => editSpec({ sampleType })}
          />
          <ChoiceField
            label="Byte order"
            choices={[
              { value: 'little', label: 'little-endian (ISCE, GMTSAR)' },
              { value: 'big', label: 'big-endian (GAMMA, SNAP)' },
            ]}
            value={spec.byteOrder}
            onChange={(byteOrder) => editSpec({ byteOrder })}
          />
          <NumberField
            label="Bytes to skip"
            integer
            min={0}
            value={spec.headerBytes}
            onChange={(headerBytes) => editSpec({ headerBytes })}
          />
          {error && <Note level="error">{error}</Note>}
          {height && <Note>The file has {formatCount(height)} lines.</Note>}
        </Stack>
        <Thumbnail file={file} spec={spec} />
      </div>
      <Group gap="xs" justify="end">
        <Button onClick={closeDialog}>Cancel</Button>
        <Button
          variant="filled"
          onClick={() =>
            height && attempt('Could not open the file', () => openHeaderless(app, file, spec))
          }
        >
          Open
        </Button>
      </Group>
    </Stack>
  );
}

export function HeaderlessDialog() {
  const file = useTasks(({ opening }) => opening.headerlessFile);
  return (
    <Modal opened={file !== undefined} onClose={closeDialog} title="Headerless raster" size={700}>
      {file && <HeaderlessForm file={file} />}
    </Modal>
  );
}
