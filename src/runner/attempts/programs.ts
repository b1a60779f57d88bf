// The work never chooses its judge: a file that an approver's command names is as the base has it.

import path from 'node:path';
import { Failure } from '../../base/errors.js';
import { statOrNothing } from '../../base/files.js';
import type { Change } from '../../base/paths.js';
import { listChanges } from '../../git/changes.js';
import type { Commit } from '../../git/objects.js';
import type { Repo } from '../../git/repo.js';
import { git, tryGit } from '../../git/run.js';
import { unguarded } from '../../record/rescue.js';
import type { Participant } from '../../schema/types.js';

const listWords = ({ command = [], acp = [], args = [] }: Participant) => [...command, ...acp, ...args];

/** A word as a path from the root, and each path in it if it is a line of shell or an option's value. */
const listPaths = (home: Repo, word: string): string[] =>
  [word, ...word.split(/[\s'"`=;&|()<>]+/)]
    .map((each) => path.relative(home.root, path.resolve(home.root, each.replace(/^\$\{?PWD\}?\//, ''))))
    .filter((file) => file && !file.startsWith('..'));

/** The files of the work that would decide how this approver plays, where they differ from the base's. */
export async function listJudgingFiles(home: Repo, player: Participant, base: Commit, work: Commit): Promise<string[]> {
  const named = listWords(player).flatMap((word) => listPaths(home, word));
  const changes = await listChanges(home, work.tree, [base.tree]);
  const added = changes.find((change) => change.status === 'added' && named.includes(change.path));
  if (added) {
    throw new Failure(
      `${player.name}'s command names ${added.path}, which is part of the work that ${player.name} is to judge`,
      'commit that file before the work starts, or keep it outside the repository',
    );
  }
  // A file can also be reached through a link, or lie in a submodule.
  const isJudging = ({ path: file }: Change) => named.some((each) => each === file || each.startsWith(`${file}/`));
  return changes.filter(isJudging).map((change) => change.path);
}

/** Gives the seat these files as the base has them. Its git does not take that for the approver's edit. */
export function restoreFromBase(seat: Repo, base: Commit, files: string[]): void {
  if (files.length === 0) return;
  const input = files.join('\0');
  unguarded(
    seat,
    ['--literal-pathspecs', 'restore', `--source=${base.id}`, '--pathspec-from-file=-', '--pathspec-file-nul'],
    { input },
  );
  for (const file of files) tryGit(seat, ['update-index', '--skip-worktree', '--', file]);
}

/** The tracked files that an approver's seat has in another state on purpose, as above or because its CLI would load them. */
export const listReplaced = (seat: Repo): Set<string> =>
  new Set(git(seat, ['ls-files', '-tz']).match(/(?<=(?:^|\0)S )[^\0]+/g));

/** The player with its command aimed at the seat's files, or at the person's where only they have one, as an untracked script. */
export function locatePrograms(home: Repo, seat: Repo, player: Participant): Participant {
  const locate = (word: string) => {
    const file = path.relative(home.root, path.resolve(home.root, word));
    if (!file || file.startsWith('..')) return word;
    const isFile = (root: string) => statOrNothing(path.join(root, file))?.isDirectory() === false;
    if (isFile(seat.root)) return path.isAbsolute(word) ? path.join(seat.root, file) : word;
    return isFile(home.root) ? path.join(home.root, file) : word;
  };
  // A program's bare name is looked up on PATH.
  const all = (words?: string[]) => words?.map((word, index) => (index || word.includes('/') ? locate(word) : word));
  return {
    ...player,
    command: all(player.command),
    acp: all(player.acp),
    args: player.args?.map(locate),
  } as Participant;
}
