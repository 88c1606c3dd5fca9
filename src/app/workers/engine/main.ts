import { servePage } from '../serve';
import { ENGINE_OPERATIONS } from './operations';

servePage(ENGINE_OPERATIONS);
