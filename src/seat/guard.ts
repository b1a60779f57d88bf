import fs from 'node:fs';
import path from 'node:path';
import { formatSettings } from '../git/config.js';
import type { Repo } from '../git/repo.js';
import { recordNode, seatGuardFiles } from '../hooks/install/files.js';
import { INCLUDE } from '../hooks/install/hook-names.js';
import { holds, put } from '../hooks/install/own-files.js';
import { reclaimHooks } from '../hooks/install/project-hooks.js';
import { sharedFolder } from '../record/layout.js';

/** Installs a guard that is always awake and calls none of the project's hooks. The seat's own config must be newly written. */
export function guardSeat(seat: Repo): void {
  const files = seatGuardFiles(seat);
  fs.appendFileSync(path.join(seat.gitDir, 'config'), formatSettings([['include.path', INCLUDE]]));
  recordNode(seat, files['guard.cjs']);
  for (const [name, content] of Object.entries(files)) put(seat, name, content);
}

/** The files of a seat's guard that are not as they were installed. lefthook may install itself over them: that is undone first. */
export function listDamagedGuardFiles(seat: Repo): string[] {
  reclaimHooks(seat);
  return Object.entries(seatGuardFiles(seat))
    .map(([name, content]) => [path.join(sharedFolder(seat), name), content] as const)
    .filter(([file, content]) => !holds(file, content))
    .map(([file]) => file);
}
