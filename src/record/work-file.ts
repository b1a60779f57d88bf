// An agent or a commit can put a link anywhere in the work tree, and disput has the person's rights. So it follows none.

import fs from 'node:fs';
import path from 'node:path';
import { remove, writeWhole } from '../base/files.js';
import { MAX_BYTES, Refusal, type Source } from '../base/messages.js';

interface WorkTree {
  root: string;
}

/** The absolute path of a file, which need not exist. Refuses if it, or a folder on the way, is a link. */
function placeOf({ root }: WorkTree, file: string): string {
  let place = root;
  for (const name of file.split('/')) {
    place = path.join(place, name);
    const stats = fs.lstatSync(place, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) {
      const link = path.relative(root, place);
      const fix = 'disput follows no link: put the file or folder itself there';
      throw new Refusal([{ rule: 'paths', message: `${link} is a symbolic link`, file: link, fix }]);
    }
    if (!stats?.isDirectory()) break;
  }
  return path.join(root, file);
}

/** A file of the work tree, by its path from the root. */
export function readWorkFile(tree: WorkTree, file: string): Source | undefined {
  const place = placeOf(tree, file);
  const stats = fs.statSync(place, { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  return { file, size: stats.size, bytes: stats.size > MAX_BYTES ? new Uint8Array() : fs.readFileSync(place) };
}

/** Gives the function that undoes it. A kill or a full disk leaves the old content or the new, never a part. */
export function writeWorkFile(tree: WorkTree, file: string, content: string | Buffer): () => void {
  const place = placeOf(tree, file);
  const created = fs.mkdirSync(path.dirname(place), { recursive: true });
  const was = fs.existsSync(place) ? fs.readFileSync(place) : undefined;
  // A fixed name, so that the next write clears what a kill left in the work tree.
  writeWhole(place, content, { draft: `${place}.disput-new` });
  return () => {
    if (was) writeWorkFile(tree, file, was);
    else remove(placeOf(tree, path.relative(tree.root, created ?? place)));
  };
}
