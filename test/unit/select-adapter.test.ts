import { describe, expect, test } from 'vitest';
import { InputError } from '../../src/core/errors';
import { listVisibleAdapters, selectAdapterName } from '../../src/node/select-adapter';

const [H100, RTX, RTX_TI] = ['NVIDIA H100', 'NVIDIA RTX 3080', 'NVIDIA RTX 3080 Ti'];
const [INTEL, SOFTWARE] = ['Intel(R) UHD Graphics', 'SwiftShader Device (Subzero)'];
const createEnv = (value: string) => ({ CUDA_VISIBLE_DEVICES: value });
const createPciEnv = (value: string) => ({ ...createEnv(value), CUDA_DEVICE_ORDER: 'PCI_BUS_ID' });
type Case<Expected> = [string[], Record<string, string>, number | undefined, Expected];

describe('adapter selection', () => {
  test.each<Case<string | undefined>>([
    [[H100, SOFTWARE], {}, 1, SOFTWARE],
    [[RTX, RTX_TI], {}, 1, RTX_TI],
    [[H100, SOFTWARE], createEnv('0'), undefined, H100],
    [[H100, SOFTWARE], createEnv('3'), 0, H100],
    [[H100, SOFTWARE], createEnv('GPU-8932f937'), undefined, H100],
    [[INTEL, H100], createEnv('0'), undefined, H100],
    [[H100, H100], createEnv('0'), undefined, H100],
    [[H100, H100, H100], createEnv('1,0'), undefined, H100],
    [[H100, H100], createEnv('2,3'), undefined, H100],
    [[H100, RTX], createPciEnv('1'), undefined, RTX],
    [[H100, RTX], createPciEnv('1'), 0, RTX],
    [[H100, RTX], createEnv('0,1'), undefined, H100],
    [[H100, SOFTWARE], createEnv(''), undefined, SOFTWARE],
    [[SOFTWARE], createEnv('0'), undefined, SOFTWARE],
    [[INTEL, SOFTWARE], createEnv('-1'), undefined, INTEL],
    [[], createEnv('0'), undefined, undefined],
  ])('%j with %j and --gpuid %s opens %s', (names, env, adapterIndex, expected) => {
    expect(selectAdapterName({ names, env, platform: 'linux' }, adapterIndex)).toBe(expected);
  });

  test.each<Case<RegExp>>([
    [[H100, H100], {}, 1, /--gpuid 1 selects .*DRI_PRIME/],
    [[RTX_TI, RTX], {}, 1, /would open .*3080 Ti.*VK_LOADER_DEVICE_SELECT/],
    [[RTX_TI, RTX], createPciEnv('1'), undefined, /would open .*3080 Ti/],
    [[H100, H100], createEnv('1'), undefined, /CUDA_VISIBLE_DEVICES=1 selects .*DRI_PRIME/],
    [[H100, H100], createEnv('1'), 0, /--gpuid 0 with CUDA_VISIBLE_DEVICES=1/],
    [[SOFTWARE, SOFTWARE], createEnv('1'), undefined, /earlier adapter/],
    [[H100, H100], createEnv('GPU-8932f937'), undefined, /UUID.*DRI_PRIME/],
    [[H100, H100], createEnv('2'), undefined, /0 to 1/],
    [[H100, RTX], createEnv('0'), undefined, /CUDA_DEVICE_ORDER=PCI_BUS_ID/],
    [[H100, H100], { ...createEnv('0'), DRI_PRIME: '1' }, undefined, /order the cards differently/],
    [[H100], createEnv('-1'), undefined, /no adapter for CUDA_VISIBLE_DEVICES=-1/],
    [[H100], {}, 1, /no adapter for --gpuid 1/],
  ])('%j with %j and --gpuid %s is refused', (names, env, adapterIndex, message) => {
    const select = () => selectAdapterName({ names, env, platform: 'linux' }, adapterIndex);
    expect(select).toThrow(InputError);
    expect(select).toThrow(message);
  });

  test('--gpuid counts the visible cards in the order of the variable', () => {
    const names = [H100, RTX, RTX_TI, SOFTWARE];
    const env = createPciEnv('2,0');
    expect(listVisibleAdapters({ names, env, platform: 'linux' })).toEqual([2, 0, 3]);
  });
});
