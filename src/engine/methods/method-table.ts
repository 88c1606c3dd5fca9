import { adaptiveMethod } from './adaptive/method';
import { ampcorMethod } from './ampcor/method';
import { coherentMethod } from './coherent/method';
import type { Method } from './method';
import type { MethodName } from '../../model/parameter-table';
import { preciseMethod } from './precise/method';

export const METHOD_BY_NAME: Readonly<Record<MethodName, Method>> = {
  adaptive: adaptiveMethod,
  precise: preciseMethod,
  coherent: coherentMethod,
  ampcor: ampcorMethod,
};
