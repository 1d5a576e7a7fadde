import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { explainFileFault, keptSecret } from './files.js';

/** The secret of the local stack's API key: generated once, and readable only by its owner. */
export function localApiKey(dataDir: string): Promise<string> {
  return mkdir(dataDir, { recursive: true })
    .then(() => keptSecret(join(dataDir, 'api-key')))
    .catch(explainFileFault);
}
