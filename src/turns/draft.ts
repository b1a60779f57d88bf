import fs from 'node:fs';
import path from 'node:path';
import { type Document, isMap, isScalar, parseDocument } from 'yaml';
import { orNothing } from '../base/errors.js';
import { folderOf } from '../base/paths.js';
import type { Source } from '../base/source.js';
import type { Repo } from '../git/repo.js';
import { stage, uncommitted } from '../git/work-tree.js';
import { turnNames } from '../protocol/state.js';
import { listUnread } from '../protocol/unread.js';
import type { DueTurn } from '../record/branch-state.js';
import { readWorkFile, writeWorkFile } from '../record/work-file.js';
import { frontMatterOf } from '../schema/turn.js';
import { makeSkeleton } from './skeleton.js';

/** A draft with its front matter edited, or undefined if that is not a readable set of fields. */
export function editDraft(
  source: Source,
  edit: (fields: Document) => void,
  dropLines?: Set<string>,
): string | undefined {
  const parts = frontMatterOf(source).value;
  if (!parts) return undefined;
  const kept = parts.yaml.split('\n').filter((line) => !dropLines?.has(line));
  // Under the failsafe schema every value is written back as it was typed.
  const fields = parseDocument(kept.join('\n'), { schema: 'failsafe', uniqueKeys: false, logLevel: 'silent' });
  if (fields.errors.length || !isMap(fields.contents)) return undefined;
  fields.contents.items = fields.contents.items.filter(({ value }) => !isScalar(value) || value.source !== '');
  edit(fields);
  return orNothing(() => `---\n${fields.toString({ lineWidth: 0 })}---\n${parts.body}`);
}

/** Gives the turn that is due the draft that its player wrote for another number, if there is one. */
export function renumberDraft(repo: Repo, due: DueTurn): boolean {
  const folder = folderOf(due.dispute.name);
  const place = (file: string) => path.join(repo.root, file);
  if (readWorkFile(repo, due.file) || !fs.existsSync(place(folder))) return false;
  const committed = due.dispute.turns.map(({ file }) => file);
  const stale = turnNames(fs.readdirSync(place(folder)))
    .filter((name) => name.replace(/^\d+/, '') === path.basename(due.file).replace(/^\d+/, ''))
    .map((name) => `${folder}/${name}`)
    .findLast((file) => !committed.includes(file) && fs.lstatSync(place(file)).isFile());
  if (!stale) return false;
  const wasStaged = uncommitted(repo).staged.includes(stale);
  fs.renameSync(place(stale), place(due.file));
  const saved = fs.readFileSync(place(due.file), 'latin1');
  const renumbered = saved.replace(/^(turn[ \t]*:[ \t]*)\d+/m, `$1${due.number}`);
  writeWorkFile(repo, due.file, Buffer.from(renumbered, 'latin1'));
  if (wasStaged) stage(repo, [stale, due.file]);
  return true;
}

/** Makes sure that the turn that is due has a draft, and never overwrites one. */
export function prepareDraft(repo: Repo, due: DueTurn): 'renumbered' | 'kept' | 'written' {
  if (renumberDraft(repo, due)) return 'renumbered';
  if (readWorkFile(repo, due.file)) return 'kept';
  writeWorkFile(repo, due.file, makeSkeleton(due));
  return 'written';
}

/** A draft that leaves something unread with no excuse cannot approve. */
export function setUnread(fields: Document, { ledger }: DueTurn, unread: string[]): void {
  if (unread.length) fields.set('unread', fields.createNode(unread));
  else fields.delete('unread');
  if (listUnread(ledger, { unread }).length && /approve/i.test(String(fields.get('verdict')))) fields.delete('verdict');
}
