import { servePage } from '../serve';
import * as operations from './operations';

servePage(operations);
