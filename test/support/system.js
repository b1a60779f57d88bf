// The system's programs, without those that a test must bring itself.
import fs from 'node:fs';
import path from 'node:path';

/** npm puts them in /usr/bin where its prefix is /usr. A test must never run the developer's own. */
export const HIDDEN = ['claude', 'codex', 'disput', 'gemini', 'opencode', 'vibe'];

/** Fills the new folder `mirror` with links to the other programs of `folders`, and returns it. */
export function mirrorPrograms(mirror, folders = ['/usr/bin', '/bin']) {
  fs.mkdirSync(mirror);
  const seen = new Set(HIDDEN);
  for (const folder of folders) {
    for (const name of fs.readdirSync(folder)) {
      if (!seen.has(name)) fs.symlinkSync(path.join(folder, name), path.join(mirror, name));
      seen.add(name);
    }
  }
  return mirror;
}
