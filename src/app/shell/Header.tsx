import { Badge, Divider, Group, Text, Title } from '@mantine/core';
import { PanelLeft, PanelRight } from 'lucide-react';
import { toggleInspector, toggleSidebar, useLayout } from '../store/layout';
import { IconButton } from '../components/IconButton';
import { PanelBoundary } from '../components/PanelBoundary';
import { ExportMenu } from '../features/export/ExportMenu';
import { ProjectMenu } from '../features/project/ProjectMenu';
import classes from './App.module.css';
import { DeviceMenu } from './DeviceMenu';
import { Shortcuts } from './Shortcuts';
import { selectAcquisition, selectPairHandle } from '../store/project';
import { useApp } from '../app';
import { IMAGE_ROLES } from '../../model/raster';

export function Header() {
  const pair = useApp(selectPairHandle);
  const isSimulated = useApp((store) =>
    IMAGE_ROLES.some((slot) => selectAcquisition(store, slot)?.sample),
  );
  const isSidebarOpen = useLayout((layout) => layout.isSidebarOpen);
  const isInspectorOpen = useLayout((layout) => layout.isInspectorOpen);
  return (
    <header className={classes.header}>
      <Group gap={8} wrap="nowrap">
        <img src="icon.svg" alt="" width={20} height={20} />
        <Title order={1} fz={15} fw={600} lts={0.2}>
          Driftscope
        </Title>
      </Group>
      <Group gap={8} wrap="nowrap" flex={1} miw={0} ml="md">
        {pair && (
          <Text size="xs" c="dimmed" truncate>
            {pair.reference.info.name} → {pair.secondary.info.name}
          </Text>
        )}
        {isSimulated && <Badge flex="none">Simulated data</Badge>}
      </Group>
      <DeviceMenu />
      <PanelBoundary name="The menus">
        <ProjectMenu />
        <ExportMenu />
      </PanelBoundary>
      <Divider orientation="vertical" my={10} />
      <Group gap={2} wrap="nowrap">
        <IconButton
          icon={PanelLeft}
          label={isSidebarOpen ? 'Hide the sidebar' : 'Show the sidebar'}
          onClick={toggleSidebar}
        />
        <IconButton
          icon={PanelRight}
          label={isInspectorOpen ? 'Hide the inspector' : 'Show the inspector'}
          onClick={toggleInspector}
        />
        <Shortcuts />
      </Group>
    </header>
  );
}
