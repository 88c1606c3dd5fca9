import { config } from 'zod';

// Zod tries `eval` as its first schema is made, and the content policy reports that as a violation.
config({ jitless: true });
