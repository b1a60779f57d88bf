// An agent or a commit can put a link anywhere in the work tree, and disput has the person's rights. So it follows none.
import fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../schema/problem.js';
import { MAX_BYTES, type Source } from '../schema/source.js';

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
  const temporary = `${place}.disput-new`;
  const clear = () => fs.rmSync(temporary, { force: true });
  try {
    clear();
    fs.writeFileSync(temporary, content, { flag: 'wx' });
    fs.renameSync(temporary, place);
  } finally {
    clear();
  }
  return () => {
    if (was) writeWorkFile(tree, file, was);
    else fs.rmSync(placeOf(tree, path.relative(tree.root, created ?? place)), { recursive: true, force: true });
  };
}
