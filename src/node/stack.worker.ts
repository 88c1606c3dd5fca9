import { listOutputBuffers } from '../postprocess/stack/stack-tasks';
import { runStoredTask } from './stack-files';
import { serveJobs } from './thread-pool';

serveJobs(runStoredTask, listOutputBuffers);
