import { Tabs } from '@mantine/core';
import type { ReactNode } from 'react';
import { showTab, useLayout, type SidebarTab } from '../store/layout';
import { PanelBoundary } from '../components/PanelBoundary';
import { ImagesSection } from '../features/images/ImagesSection';
import { LayersPanel } from '../features/layers/LayersPanel';
import { ParametersSection } from '../features/setup/ParametersSection';
import { QualityPanel } from '../features/quality/QualityPanel';
import { RunBar } from '../features/runs/RunBar';
import { RunsPanel } from '../features/runs/RunsPanel';
import { useApp } from '../app';
import { selectStackView } from '../features/stack/stack';
import { StackPanel } from '../features/stack/StackPanel';
import { TerrainSection } from '../features/terrain/TerrainSection';
import { TuningPanel } from '../features/tuning/TuningPanel';
import { UnitsPanel } from '../features/units/UnitsPanel';
import { MaskSection } from '../features/setup/MaskSection';
import { RegionAndGrossOffsets } from '../features/setup/RegionAndGrossOffsets';
import classes from './Sidebar.module.css';
import { SidebarResizer } from './SidebarResizer';

const TABS: readonly { value: SidebarTab; label: string; content: ReactNode }[] = [
  {
    value: 'setup',
    label: 'Setup',
    content: (
      <>
        <ImagesSection />
        <TerrainSection />
        <ParametersSection />
        <TuningPanel />
        <RegionAndGrossOffsets />
        <MaskSection />
      </>
    ),
  },
  { value: 'stack', label: 'Stack', content: <StackPanel /> },
  {
    value: 'layers',
    label: 'Layers',
    content: (
      <>
        <UnitsPanel />
        <LayersPanel />
      </>
    ),
  },
  { value: 'quality', label: 'Quality', content: <QualityPanel /> },
  { value: 'runs', label: 'Runs', content: <RunsPanel /> },
];

export function Sidebar() {
  const hasStack = useApp((store) => selectStackView(store) !== undefined);
  const tabs = TABS.filter(({ value }) => hasStack || value !== 'stack');
  const tab = useLayout((layout) => (hasStack || layout.tab !== 'stack' ? layout.tab : 'setup'));
  const width = useLayout((layout) => layout.sidebarWidth);
  return (
    <aside aria-label="Controls" className={classes.sidebar} style={{ width }}>
      <Tabs
        classNames={classes}
        value={tab}
        onChange={(value) => showTab(value as SidebarTab)}
        keepMounted={false}
      >
        <Tabs.List grow>
          {tabs.map(({ value, label }) => (
            <Tabs.Tab key={value} value={value}>
              {label}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        {tabs.map(({ value, label, content }) => (
          <Tabs.Panel key={value} value={value}>
            <PanelBoundary name={label}>{content}</PanelBoundary>
          </Tabs.Panel>
        ))}
      </Tabs>
      <div className={classes.footer}>
        <RunBar />
      </div>
      <SidebarResizer />
    </aside>
  );
}
