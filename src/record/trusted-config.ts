// A config can run anything, so `run --sync` and `review` take a changed one only if a person has seen it in this clone.

import fs from 'node:fs';
import { writeWhole } from '../base/files.js';
import { CONFIG } from '../base/paths.js';
import { sourceOf } from '../base/source.js';
import type { Repo } from '../git/repo.js';
import { readConfig } from '../schema/config.js';
import type { Config } from '../schema/types.js';
import { sharedPath } from './layout.js';
import { readWorkFile } from './work-file.js';

/** Remembers the config in the work tree, which a person has just run `disput init` over. */
export function trustConfig(repo: Repo): void {
  const source = readWorkFile(repo, CONFIG);
  if (source) writeWhole(sharedPath(repo, 'trusted'), source.bytes);
}

export function readTrustedConfig(repo: Repo): Config | undefined {
  const file = sharedPath(repo, 'trusted');
  return fs.existsSync(file) ? readConfig(sourceOf(CONFIG, fs.readFileSync(file))).value : undefined;
}
