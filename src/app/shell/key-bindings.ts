import type { KeyBinding } from '../store/key-map';
import { toggleInspector, toggleSidebar } from '../store/layout';
import { chooseFiles } from '../features/images/choose-files';
import { requestRun } from '../features/runs/run-plan';
import { app } from '../app';
import { cancelRun } from '../features/runs/runs';
import { redoEdit, undoEdit } from '../store/project';

export const APP_KEY_BINDINGS: readonly KeyBinding[] = [
  { group: 'Project', keys: ['Ctrl+O'], label: 'Open images', run: () => chooseFiles() },
  { group: 'Project', keys: ['Ctrl+Enter'], label: 'Run', run: () => requestRun(app) },
  { group: 'Project', keys: ['Ctrl+.'], label: 'Cancel the run', run: () => cancelRun(app) },
  { group: 'Project', keys: ['Ctrl+Z'], label: 'Undo an edit', run: () => undoEdit(app) },
  {
    group: 'Project',
    keys: ['Ctrl+Shift+Z', 'Ctrl+Y'],
    label: 'Redo an edit',
    run: () => redoEdit(app),
  },
  { group: 'Number fields', keys: ['Enter'], label: 'Apply' },
  { group: 'Number fields', keys: ['Escape'], label: 'Revert' },
  { group: 'Number fields', keys: ['ArrowUp', 'ArrowDown'], label: 'Step; by ten with Shift' },
  { group: 'Layout', keys: ['B'], label: 'Show or hide the sidebar', run: toggleSidebar },
  { group: 'Layout', keys: ['I'], label: 'Show or hide the inspector', run: toggleInspector },
];
