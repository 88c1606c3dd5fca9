import { setTileCompressor } from '../../../io/writers/tiff-writer';
import { selectReader } from '../reader-ports';
import { servePage } from '../serve';
import * as operations from './operations';

setTileCompressor((bytes) =>
  selectReader().call('deflate', bytes, { transfer: [bytes.buffer], priority: 'bulk' }),
);
servePage(operations);
