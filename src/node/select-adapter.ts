import { InputError } from '../core/errors';

export interface AdapterEnvironment {
  /** In Dawn's order. */
  readonly names: readonly string[];
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly platform: string;
}

const NVIDIA_NAME = /\b(NVIDIA|Tesla|Quadro|GeForce|TITAN|GRID)\b/i;

/** Each of these overrides the Vulkan loader's order, which on Linux is that of the PCI bus. */
export const VULKAN_ORDER_VARIABLES = [
  'DRI_PRIME',
  'MESA_VK_DEVICE_SELECT',
  'VK_LOADER_DEVICE_SELECT',
  'VK_LOADER_DISABLE_SELECT',
] as const;

const EXPOSE_ONE_CARD =
  'Expose only that card: with a container or a scheduler that constrains devices, or on Linux ' +
  "with Mesa's device-select layer and its PCI address, as in DRI_PRIME='pci-0000_3b_00_0!'.";

/** The indices of the adapters that CUDA_VISIBLE_DEVICES numbers. */
function listCardIndices({ names }: AdapterEnvironment): number[] {
  const nvidiaIndices = [...names.keys()].filter((index) => NVIDIA_NAME.test(names[index]));
  // Schedulers set the variable for the cards of other vendors too.
  return nvidiaIndices.length > 0
    ? nvidiaIndices
    : [...names.keys()].filter((index) => names[index] === names[0]);
}

/** The cards that CUDA_VISIBLE_DEVICES allows, in its order, or undefined if it does not apply. */
function listAllowedCards(environment: AdapterEnvironment): number[] | undefined {
  const { names, env, platform } = environment;
  const value = env.CUDA_VISIBLE_DEVICES?.trim();
  if (value === undefined) return undefined;
  const cards = listCardIndices(environment);
  if (/^(|-1|NoDevFiles|none|void)$/i.test(value))
    return names.some((name) => NVIDIA_NAME.test(name)) ? [] : undefined;
  // With one card, a container or cgroup has hidden the others, whatever its number on the host.
  if (cards.length <= 1) return cards;

  const throwInputError = (reason: string): never => {
    throw new InputError(`CUDA_VISIBLE_DEVICES=${value} ${reason}`);
  };
  const entries = [...new Set(value.split(',').map((entry) => entry.trim()))].filter(Boolean);
  const areIndices = entries.every((entry) => /^\d+$/.test(entry));
  const isInRange = areIndices && entries.every((entry) => Number(entry) < cards.length);
  if (!isInRange && entries.length >= cards.length) return cards;
  if (!areIndices)
    throwInputError(`is not a list of indices, and WebGPU reports no UUID. ${EXPOSE_ONE_CARD}`);
  if (!isInRange)
    throwInputError(`is outside the range of this computer, 0 to ${cards.length - 1}.`);

  const isPciOrder = platform === 'linux' && !VULKAN_ORDER_VARIABLES.some((name) => env[name]);
  // By default CUDA numbers the fastest model first, and cards of one model by PCI address.
  const isCudaPciOrder =
    env.CUDA_DEVICE_ORDER === 'PCI_BUS_ID' ||
    cards.every((index) => names[index] === names[cards[0]]);
  if (isPciOrder && isCudaPciOrder) return entries.map((entry) => cards[Number(entry)]);
  if (entries.length === cards.length) return cards;
  return throwInputError(
    'cannot be mapped to an adapter, because CUDA and WebGPU may order the cards differently. ' +
      (isPciOrder ? 'Set CUDA_DEVICE_ORDER=PCI_BUS_ID, or unset' : 'Unset') +
      ' the variable and pass a --gpuid that "driftscope devices" lists.',
  );
}

/** The indices into `names` that `--gpuid` counts: as in CUDA, hidden cards are left out. */
export function listVisibleAdapters(environment: AdapterEnvironment): number[] {
  const allIndices = [...environment.names.keys()];
  const allowedCards = listAllowedCards(environment);
  if (!allowedCards) return allIndices;
  const cards = listCardIndices(environment);
  return [...allowedCards, ...allIndices.filter((index) => !cards.includes(index))];
}

/**
 * The name with which Dawn opens the requested adapter, or undefined if there is no adapter.
 * Dawn opens the first adapter whose name contains it, so this throws if that is another one.
 */
export function selectAdapterName(
  environment: AdapterEnvironment,
  adapterIndex?: number,
): string | undefined {
  const { names, env } = environment;
  if (names.length === 0 && adapterIndex === undefined) return undefined;
  const findMatch = (index: number) => names.findIndex((name) => name.includes(names[index]));
  const visible = listVisibleAdapters(environment);
  const defaultIndex = listAllowedCards(environment)?.find((card) => findMatch(card) === card);
  const index = adapterIndex === undefined ? (defaultIndex ?? visible[0]) : visible[adapterIndex];
  const request = [
    ...(adapterIndex === undefined ? [] : [`--gpuid ${adapterIndex}`]),
    ...(env.CUDA_VISIBLE_DEVICES === undefined
      ? []
      : [`CUDA_VISIBLE_DEVICES=${env.CUDA_VISIBLE_DEVICES}`]),
  ].join(' with ');
  if (index === undefined) {
    throw new InputError(
      `There is no adapter for ${request}: ${visible.length} visible. "driftscope devices" lists them.`,
    );
  }
  const matchedName = names[findMatch(index)];
  if (findMatch(index) === index) return matchedName;
  const reorder =
    matchedName === names[index]
      ? ''
      : ' Or list it first with VK_LOADER_DEVICE_SELECT=0xVENDOR:0xDEVICE ("lspci -nn" prints both), and pass --gpuid 0.';
  throw new InputError(
    `${request} selects "${names[index]}", but WebGPU selects by name and would open an earlier adapter, "${matchedName}". ` +
      `${EXPOSE_ONE_CARD}${reorder}`,
  );
}
