import { throttlePolling } from '../../src/cli/throttle-polling';

// As in the CLI: Dawn's polling would occupy a core that the software adapter needs.
throttlePolling();
