import { Checkbox, UnstyledButton } from '@mantine/core';
import { ChevronDown } from 'lucide-react';
import { useDeferredValue, useState } from 'react';
import { ChoiceField, SwitchField } from '../../components/ChoiceField';
import { NumberField } from '../../components/NumberField';
import { Fold, Section } from '../../components/Section';
import { Hint } from '../../components/Note';
import { LAYER_TABLE } from '../../map/layer-table';
import {
  getLayerHelp,
  getLayerView,
  type LayerView,
  formatLayerLabel,
  isAvailable,
  isStrainLayer,
} from '../../map/layer-view';
import { formatReadout } from '../../map/readout';
import { useScene } from '../../map/scene';
import {
  COLOUR_TABLE_NAMES,
  isFieldLayer,
  styleLayer,
  useLayers,
  type LayerId,
  toggleLayer,
  isImageLayer,
  isInterferogramLayer,
  isStackLayer,
  showLayer,
} from '../../store/layers';
import { BoundsFields, Histogram } from './BoundsEditor';
import { LayerLegend } from './ColourBar';
import { CorrectionField } from './CorrectionField';
import { useHovered } from './use-hovered';
import classes from './LayersPanel.module.css';

function ColourFields({ view: { id, style } }: { view: LayerView }) {
  return (
    <>
      <ChoiceField
        label="Colours"
        value={style.table ?? 'white'}
        choices={id === 'arrows' ? ['white', ...COLOUR_TABLE_NAMES] : COLOUR_TABLE_NAMES}
        onChange={(table) => styleLayer(id, { table: table === 'white' ? undefined : table })}
      />
      {LAYER_TABLE[id].isSigned ? (
        <SwitchField
          label="Centre on zero"
          help="Switch it off to see small changes on top of a large offset."
          value={style.isCentred ?? false}
          onChange={(isCentred) => styleLayer(id, { isCentred })}
        />
      ) : (
        isFieldLayer(id) && (
          <SwitchField
            label="Logarithmic"
            value={style.isLog ?? false}
            onChange={(isLog) => styleLayer(id, { isLog })}
          />
        )
      )}
    </>
  );
}

function LayerSettings({ id }: { id: LayerId }) {
  const scene = useScene();
  const view = getLayerView(
    id,
    scene,
    useLayers(({ styles }) => styles[id]),
  );
  const isComposite = id === 'before' || id === 'after';
  return (
    <fieldset aria-label={`${view.label} settings`} className={classes.settings}>
      <Hint>{getLayerHelp(id, scene)}</Hint>
      {id === 'status' || isComposite ? (
        <LayerLegend view={view} hidesHeading />
      ) : (
        <>
          <Histogram view={view} />
          <BoundsFields view={view} />
          <ColourFields view={view} />
        </>
      )}
      <NumberField
        label="Opacity"
        unit="%"
        min={0}
        max={100}
        slider={{ min: 0, max: 100 }}
        value={Math.round(100 * view.style.opacity)}
        onChange={(percent) => styleLayer(id, { opacity: percent / 100 })}
      />
    </fieldset>
  );
}

function Readout({ id, label }: { id: LayerId; label: string }) {
  const scene = useScene();
  const { position, window } = useHovered();
  return (
    <output aria-live="off" aria-label={`${label} under the pointer`} className={classes.value}>
      {formatReadout(id, scene, position, window)}
    </output>
  );
}

interface LayerRowProps {
  readonly id: LayerId;
  readonly isOpen: boolean;
  readonly onToggle: () => void;
}

function LayerRow({ id, isOpen, onToggle }: LayerRowProps) {
  const label = useScene((scene) => formatLayerLabel(id, scene));
  const isVisible = useLayers(({ visible }) => visible.includes(id));
  const { key } = LAYER_TABLE[id];
  return (
    <li className={classes.layer} data-open={isOpen || undefined}>
      <div className={classes.row}>
        <Checkbox
          aria-label={label}
          aria-keyshortcuts={key}
          checked={isVisible}
          onChange={() => toggleLayer(id)}
        />
        <UnstyledButton
          className={classes.name}
          data-visible={isVisible || undefined}
          aria-expanded={isOpen}
          onClick={onToggle}
        >
          <span>{label}</span>
          <ChevronDown size={12} />
        </UnstyledButton>
        <Readout id={id} label={label} />
        <kbd aria-hidden>{key}</kbd>
      </div>
      {isOpen && <LayerSettings id={id} />}
    </li>
  );
}

const ORDERED_IDS = Object.keys(LAYER_TABLE) as LayerId[];
const isRarelyUsed = (id: LayerId) => id.startsWith('smooth') || id.startsWith('gross');
const isDeformation = (id: LayerId) => id === 'windowSize' || isStrainLayer(id);

export function LayersPanel() {
  const available = useScene((scene) => ORDERED_IDS.filter((id) => isAvailable(id, scene)).join());
  // A run adds a dozen rows at once, so they mount in a deferred render.
  const lists = [available, useDeferredValue(available)].map((list) => list.split(','));
  const [openId, setOpenId] = useState<LayerId>();

  function toggleSettings(id: LayerId) {
    if (id !== openId && !useLayers.getState().visible.includes(id)) showLayer(id);
    setOpenId(id === openId ? undefined : id);
  }

  const renderRows = (isListed: (id: LayerId) => boolean) => {
    const ids = ORDERED_IDS.filter(
      (id) => isListed(id) && lists.every((list) => list.includes(id)),
    );
    if (ids.length === 0) return undefined;
    return (
      <ul className={classes.list}>
        {ids.map((id) => (
          <LayerRow key={id} id={id} isOpen={id === openId} onToggle={() => toggleSettings(id)} />
        ))}
      </ul>
    );
  };
  const deformationRows = renderRows(isDeformation);
  const stackRows = renderRows(isStackLayer);
  const rareRows = renderRows(isRarelyUsed);
  const interferogramRows = renderRows(isInterferogramLayer);
  const renderPlaceholder = (text: string) => <Hint>{text}</Hint>;

  return (
    <>
      {stackRows && <Section title="Stack layers">{stackRows}</Section>}
      <Section title="Result layers">
        {renderRows(
          (id) => !isImageLayer(id) && !isStackLayer(id) && !isRarelyUsed(id) && !isDeformation(id),
        ) ?? renderPlaceholder('Offsets, arrows and quality appear here once a run has started.')}
        {deformationRows && <Fold title="Deformation">{deformationRows}</Fold>}
        {rareRows && <Fold title="Smooth field and gross offsets">{rareRows}</Fold>}
      </Section>
      <Section title="Image layers">
        {renderRows((id) => isImageLayer(id) && !isInterferogramLayer(id)) ??
          renderPlaceholder('Open an image to see its amplitude.')}
        {interferogramRows && (
          <Fold title="Interferogram">
            {interferogramRows}
            <CorrectionField />
          </Fold>
        )}
      </Section>
    </>
  );
}
