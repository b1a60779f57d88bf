// Puts the project's hooks into a seat. They are copies, so that a hook that installs itself again writes there and not at home.

import fs from 'node:fs';
import path from 'node:path';
import { listFolder, remove, statOrNothing } from '../../base/files.js';
import { isWithin } from '../../fence/sandbox/settings.js';
import { mainWorkTree } from '../../git/config.js';
import type { Repo } from '../../git/repo.js';
import { git, records } from '../../git/run.js';
import { isManagersFile } from './managers.js';

const resolved = (file: string) => (fs.existsSync(file) ? fs.realpathSync(file) : file);

/** Where a seat has what lies at `file` in the person's repository. Undefined for a file outside it. */
export function placeInSeat(home: Repo, seat: Repo, file: string): string | undefined {
  const real = resolved(file);
  if (isWithin(home.commonDir, real)) return path.join(seat.gitDir, path.relative(home.commonDir, real));
  const root = [home.root, mainWorkTree(home)].find((each) => each && isWithin(each, real));
  return root && path.join(seat.root, path.relative(root, real));
}

/** The draft may hold a link or a file where the person has a folder. */
function isReachable(seat: Repo, file: string): boolean {
  const folder = path.dirname(file);
  return folder === seat.root || (isReachable(seat, folder) && statOrNothing(folder)?.isDirectory() !== false);
}

/** The hooks and the hook managers' settings that no commit holds. The tracked ones count as the draft has them. */
function listUntrackedHooks(home: Repo, folder: string): string[] {
  const root = [home.root, mainWorkTree(home)].find((each) => each && isWithin(each, folder)) ?? home.root;
  const isOwn = isWithin(home.commonDir, folder);
  // husky's folder `_` calls the scripts beside it.
  const scripts = path.basename(folder) === '_' ? path.dirname(folder) : folder;
  const paths = [
    ...listFolder(root).filter(isManagersFile),
    ...(isOwn || !isWithin(root, folder) ? [] : [scripts === root ? folder : scripts].filter((each) => each !== root)),
  ];
  const args = ['--literal-pathspecs', 'ls-files', '-z', '--others', '--', ...paths];
  const untracked = paths.length ? records(git({ root, isSubmodule: true }, args), '\0') : [];
  return [
    ...untracked.map((name) => path.join(root, name)),
    ...(isOwn ? listFolder(folder).map((name) => path.join(folder, name)) : []),
  ].filter((file) => !file.endsWith('.sample') && fs.existsSync(file));
}

/** Copies the hooks that the person has in `folder`, and gives the files that are new in the seat. */
export function copyHooks(home: Repo, seat: Repo, folder: string): string[] {
  const added: string[] = [];
  for (const from of listUntrackedHooks(home, resolved(folder))) {
    const parent = placeInSeat(home, seat, path.dirname(from));
    const to = parent && path.join(parent, path.basename(from));
    if (!to || !isReachable(seat, to)) continue;
    if (!statOrNothing(to)) added.push(to);
    remove(to);
    fs.mkdirSync(parent, { recursive: true });
    // A script that is linked to may find its helpers, or the project, from its own place.
    const target = fs.lstatSync(from).isSymbolicLink() && (placeInSeat(home, seat, from) ?? resolved(from));
    if (target && fs.existsSync(target)) fs.symlinkSync(target, to);
    else fs.cpSync(from, to, { recursive: true, dereference: true });
  }
  return added;
}
