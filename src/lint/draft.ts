import fs from 'node:fs';
import path from 'node:path';
import { statOrNothing } from '../base/files.js';
import { type Change, folderOf, inDispute, isCode, TURNS } from '../base/paths.js';
import type { Problem, RuleId } from '../base/problem.js';
import { sourceOf } from '../base/source.js';
import { mergeHeads } from '../git/in-progress.js';
import { entryAt } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { uncommitted } from '../git/work-tree.js';
import { addedTurns, judge } from '../protocol/judge.js';
import { appendOnly } from '../protocol/rules/append-only.js';
import { type Dispute, disputeOf, type State, standingOf, turnNames } from '../protocol/state.js';
import { readWorkFile } from '../record/work-file.js';
import { readTurn, type TurnReading } from '../schema/turn.js';

export interface WorkFolder extends Dispute {
  standing: ReturnType<typeof standingOf>;
}

function entriesIn({ root }: Repo, folder: string): fs.Dirent[] {
  const place = path.join(root, folder);
  return statOrNothing(place)?.isDirectory() ? fs.readdirSync(place, { withFileTypes: true }) : [];
}

const readWorkTurn = (repo: Repo, file: string): TurnReading =>
  readTurn(readWorkFile(repo, file) ?? sourceOf(file, ''));

/** The folders of .disput/turns/ as they are saved, committed or not. Git knows no empty folder, and neither does this. */
export const workFolders = (repo: Repo): WorkFolder[] =>
  entriesIn(repo, TURNS).flatMap(({ name }) => {
    const entries = entriesIn(repo, folderOf(name));
    const names = turnNames(entries.filter((entry) => !entry.isDirectory()).map((entry) => entry.name));
    const readings = names.map((file) => readWorkTurn(repo, `${folderOf(name)}/${file}`));
    const standing = standingOf(names, readings.at(-1)?.done ?? false);
    return entries.length ? [{ ...disputeOf(name, readings), standing }] : [];
  });

/** These depend on what will be staged in the end, which only the commit shows. */
const LEFT_TO_THE_COMMIT: RuleId[] = ['paths', 'backlog'];

async function changeOf(repo: Repo, tree: string | undefined, file: string): Promise<Change[]> {
  const was = await entryAt(repo, tree, file);
  const is = fs.existsSync(path.join(repo.root, file));
  const status = !is ? 'removed' : was ? 'modified' : 'added';
  return was || is ? [{ path: file, status, regular: true, merged: false }] : [];
}

/** Judges what is not committed yet: the draft of a turn, and edits to the record. */
export async function judgeDraft(
  repo: Repo,
  tree: string | undefined,
  before: State,
  after: State,
): Promise<Problem[]> {
  // Half-way through a merge, the other branch's turns would pass for drafts.
  if (mergeHeads(repo).length) return [];
  const { staged, unstaged, untracked } = uncommitted(repo);
  const files = [...new Set([...staged, ...unstaged, ...untracked])];
  const all = (await Promise.all(files.map((file) => changeOf(repo, tree, file)))).flat();
  const drafts = addedTurns(all);
  const first = drafts[0] === undefined ? undefined : readWorkTurn(repo, drafts[0]);
  const strays = new Set(first?.turn?.changed ? [] : untracked.filter(isCode));
  const changes = all.filter((change) => !strays.has(change.path));
  const { kind, problems } = judge({ before, after, changes, merge: false, added: { files: drafts, first } });
  if (first && kind === 'turn') return problems.filter(({ rule }) => !LEFT_TO_THE_COMMIT.includes(rule));
  const isKept = ({ path: file }: Change) =>
    before.open.length > 0 || fs.existsSync(path.join(repo.root, file.slice(0, -(inDispute(file)?.name.length ?? 0))));
  return [...appendOnly(changes.filter(isKept))];
}
