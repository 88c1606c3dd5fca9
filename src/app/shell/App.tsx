import { MapView } from '../features/map-view/MapView';
import { useLayout } from '../store/layout';
import { DeferredMount } from '../components/DeferredMount';
import { PanelBoundary } from '../components/PanelBoundary';
import { ImageChooser } from '../features/images/ImageChooser';
import { DropOverlay } from '../features/images/DropOverlay';
import { HeaderlessDialog } from '../features/images/HeaderlessDialog';
import { Welcome } from '../features/images/Welcome';
import { StackDock } from '../features/stack/StackDock';
import { Inspector } from '../features/tuning/Inspector';
import classes from './App.module.css';
import { Header } from './Header';
import { Notices } from './Notices';
import { NoWebGpu } from './NoWebGpu';
import { Sidebar } from './Sidebar';
import { selectHasImage, selectHasPair } from '../store/project';
import { selectShownRun } from '../features/runs/runs';
import { useApp, useTasks } from '../app';

function MainView() {
  const hasImage = useApp(selectHasImage);
  const hasRun = useApp((store) => selectShownRun(store) !== undefined);
  return (
    <main className={classes.main}>
      <PanelBoundary name="The map">{hasImage || hasRun ? <MapView /> : <Welcome />}</PanelBoundary>
      <Notices />
    </main>
  );
}

export function App() {
  const noGpuReason = useTasks(({ device }) => device.status === 'missing' && device.reason);
  const hasPair = useApp(selectHasPair);
  const isSidebarOpen = useLayout((layout) => layout.isSidebarOpen);
  const isInspectorOpen = useLayout((layout) => layout.isInspectorOpen);
  if (noGpuReason !== false) return <NoWebGpu reason={noGpuReason} />;
  return (
    <div className={classes.app}>
      <Header />
      {isSidebarOpen && <Sidebar />}
      <MainView />
      <PanelBoundary name="The stack’s plots">
        <StackDock />
      </PanelBoundary>
      {hasPair && isInspectorOpen && (
        <aside aria-label="Inspector" className={classes.inspector}>
          <PanelBoundary name="The inspector">
            <DeferredMount>
              <Inspector />
            </DeferredMount>
          </PanelBoundary>
        </aside>
      )}
      <ImageChooser />
      <HeaderlessDialog />
      <DropOverlay />
    </div>
  );
}
