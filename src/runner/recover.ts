import fs from 'node:fs';
import path from 'node:path';
import { entriesOf, remove } from '../git/disk.js';
import { findCommit } from '../git/objects.js';
import { clearStaleLocks } from '../git/put-back.js';
import { currentBranch } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { stage, uncommitted } from '../git/work-tree.js';
import { BACKLOG, inDispute } from '../schema/paths.js';
import type { Played } from './audit/commits.js';
import { type FileSnapshot, snapshotFiles } from './audit/files.js';
import { audit } from './audit/index.js';
import { entriesSince, journalSize } from './audit/journal.js';
import { agentEndedAt, endOrphans, forgetOrphans } from './child.js';
import { staysIn } from './leftovers.js';
import { dropPending, loadPending, type Pending } from './pending.js';
import { isPaperOf } from './preflight.js';
import type { Run } from './run.js';
import { load, save, treeFile } from './store.js';

const filesFile = (repo: Repo) => treeFile(repo, 'files.json');
const seenFile = (repo: Repo) => treeFile(repo, 'seen.json');

export const saveFiles = (repo: Repo, files: FileSnapshot): void => save(filesFile(repo), files);

const LOOK_MS = 50;

/**
 * While the agent runs, notes each journaled move of its branch. After a kill that tells an agent that hid its marker
 * from a person who played on.
 */
export async function witnessed<T>({ repo }: Run, { branch, watch }: Pending, agent: () => Promise<T>): Promise<T> {
  let size = journalSize(repo);
  const look = () => {
    try {
      if (size === journalSize(repo)) return;
      size = journalSize(repo);
      const last = entriesSince(repo, watch?.refs.mark ?? '').findLast(({ ref }) => ref === branch);
      if (last?.id && last.run !== watch?.run) save(seenFile(repo), last.id);
    } catch {
      // The audit in memory does not need it.
    }
  };
  const timer = setInterval(look, LOOK_MS);
  return agent().finally(() => {
    clearInterval(timer);
    look();
  });
}

/** A turn 0 that a killed runner wrote and did not commit holds nothing but the task that it was given. */
async function dropUnopened(repo: Repo): Promise<void> {
  await clearStaleLocks(repo, currentBranch(repo) ?? 'HEAD');
  const { staged, untracked } = uncommitted(repo);
  for (const file of [...new Set([...staged, ...untracked])].filter((each) =>
    inDispute(each)?.name.startsWith('0000-user.md'),
  )) {
    const folder = path.dirname(path.join(repo.root, file));
    remove(path.join(repo.root, file));
    if (staged.includes(file)) stage(repo, [file]);
    if (entriesOf(folder).length === 0) remove(folder);
  }
}

/** When a file last changed or, if it is gone, its folder. */
function changedAt(place: string): number {
  const stats = fs.existsSync(place) && fs.lstatSync(place);
  return stats ? stats.ctimeMs : changedAt(path.dirname(place));
}

/** Audits the turn that a runner was killed in. Gives it if it was played, and else keeps its partial work. */
export async function recover(run: Run): Promise<Played | undefined> {
  const { repo } = run;
  const pending = loadPending(repo);
  const ended = agentEndedAt(repo) ?? Number.POSITIVE_INFINITY;
  if ((await endOrphans(repo)) && !pending?.watch) await dropUnopened(repo);
  forgetOrphans(repo);
  if (!pending?.watch) return undefined;
  const files = load<FileSnapshot>(filesFile(repo)) ?? snapshotFiles(repo);
  if (!(await findCommit(repo, pending.head))) return void dropPending(repo);

  run.say(`the last runner stopped in turn ${pending.number}, which is audited first`);
  const isLater = (place: string) => changedAt(place) > ended;
  const isAgents = (file: string) =>
    pending.partial.includes(file) ||
    isPaperOf(pending.dispute, file) ||
    file.startsWith(BACKLOG) ||
    !fs.existsSync(path.join(repo.root, file)) ||
    !isLater(path.join(repo.root, file));
  let partial: string[] = [];
  const sortOut = () => {
    const { staged, unstaged, untracked } = uncommitted(repo);
    const fresh = untracked.filter((file) => !staysIn(pending)(file));
    pending.untracked = [...pending.untracked, ...fresh.filter((file) => !isAgents(file))];
    partial = [...new Set([...staged, ...unstaged, ...fresh])].filter(isAgents);
    return unstaged.filter((file) => !isAgents(file));
  };
  const snapshot = { ...pending.watch, files };
  const played = await audit(run, pending, snapshot, { isPersons: isLater, seen: load(seenFile(repo)), sortOut });
  if (played) dropPending(repo);
  else run.keep(pending, { watch: undefined, partial });
  return played;
}
