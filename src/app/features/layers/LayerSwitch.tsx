import { SegmentedControl } from '@mantine/core';
import { useScene } from '../../map/scene';
import { isFieldLayer, showLayer, useLayers, type LayerId } from '../../store/layers';

const STACK_OPTIONS = [
  { value: 'displacement', label: 'Displacement' },
  { value: 'velocity', label: 'Velocity' },
  { value: 'closure', label: 'Closure' },
];

/** Selects the result layer from the map. No option is selected while another result layer is on top. */
export function LayerSwitch({ className }: { className: string }) {
  const labels = useScene(({ shown, patch, units }) => (shown ?? patch) && units.labels);
  const topLayer = useLayers(({ visible }) => visible.findLast(isFieldLayer));
  const hasStack = useScene(({ stack }) => stack !== undefined);
  if (!labels && !hasStack) return null;
  const offsetOptions = (['azimuth', 'range', 'magnitude'] as const).map((value) => ({
    value,
    label: labels?.[value].replace(/ (offset|velocity)$/, '') ?? '',
  }));
  const pairOptions = hasStack
    ? [{ value: 'magnitude', label: 'Pair' }]
    : [...offsetOptions, { value: 'snr', label: 'SNR' }];
  return (
    <div className={className}>
      <SegmentedControl
        aria-label="Result layer"
        bg="transparent"
        p={1}
        withItemsBorders={false}
        data={[...(hasStack ? STACK_OPTIONS : []), ...(labels ? pairOptions : [])]}
        value={topLayer ?? ''}
        onChange={(id) => showLayer(id as LayerId)}
      />
    </div>
  );
}
