// Plain files, in the git directory or the work tree.
import fs from 'node:fs';
import path from 'node:path';

export const entriesOf = (folder: string): string[] =>
  fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(folder).sort() : [];

export const remove = (file: string): void => fs.rmSync(file, { recursive: true, force: true });

/** A reader, a kill or a full disk finds the former content or the new one, never a part. */
export function writeWhole(
  file: string,
  content: string | Uint8Array,
  { mode, draft = `${file}.${process.pid}.draft` }: { mode?: number; draft?: string } = {},
): void {
  const clear = () => fs.rmSync(draft, { force: true });
  fs.mkdirSync(path.dirname(file), { recursive: true });
  try {
    // Exclusive, so that a link of that name is not followed.
    clear();
    fs.writeFileSync(draft, content, { flag: 'wx' });
    if (mode !== undefined) fs.chmodSync(draft, mode);
    fs.renameSync(draft, file);
  } catch (error) {
    clear();
    throw error;
  }
}
