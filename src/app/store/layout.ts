import { create } from 'zustand';
import { clamp } from '../../core/math';

export type SidebarTab = 'setup' | 'stack' | 'layers' | 'quality' | 'runs';

interface LayoutState {
  readonly tab: SidebarTab;
  readonly isSidebarOpen: boolean;
  readonly isInspectorOpen: boolean;
  readonly sidebarWidth: number;
  /** The sections that the user has opened or closed, by title. */
  readonly folds: Readonly<Record<string, boolean>>;
}

export const useLayout = create<LayoutState>(() => ({
  tab: 'setup',
  isSidebarOpen: true,
  isInspectorOpen: true,
  sidebarWidth: 340,
  folds: {},
}));

export function showTab(tab: SidebarTab): void {
  useLayout.setState({ tab, isSidebarOpen: true });
}

export function setFold(title: string, isOpen: boolean): void {
  useLayout.setState(({ folds }) => ({ folds: { ...folds, [title]: isOpen } }));
}

/** Opens the section `title` of `tab`, and scrolls to it once it is rendered. */
export function showSection(tab: SidebarTab, title: string): void {
  showTab(tab);
  setFold(title, true);
  requestAnimationFrame(() =>
    document.querySelector(`section[aria-label="${title}"]`)?.scrollIntoView({ block: 'nearest' }),
  );
}

export function toggleSidebar(): void {
  useLayout.setState(({ isSidebarOpen }) => ({ isSidebarOpen: !isSidebarOpen }));
}

export function toggleInspector(): void {
  useLayout.setState(({ isInspectorOpen }) => ({ isInspectorOpen: !isInspectorOpen }));
}

export const SIDEBAR_WIDTHS = { min: 300, max: 560 };

export function resizeSidebar(width: number): void {
  const { min, max } = SIDEBAR_WIDTHS;
  useLayout.setState({ sidebarWidth: Math.round(clamp(width, min, max)) });
}
