import { randomBytes } from 'node:crypto';
import { Failure } from '../base/errors.js';
import { BACKLOG, CONFIG, folderOf, isCode, TURNS, turnFile } from '../base/paths.js';
import { Refusal } from '../base/problem.js';
import { listOf } from '../base/text.js';
import { mergeHeads } from '../git/in-progress.js';
import { readCommit } from '../git/objects.js';
import { defaultBranch, mergeBase, shortName } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { resolved, uncommitted } from '../git/work-tree.js';
import { actorOf } from '../protocol/actor.js';
import { approvers, namesOf, participantNamed, writers } from '../protocol/roles.js';
import { NO_WRITER } from '../protocol/rules/config-change.js';
import { type BranchState, readBranchState, requireBranch } from '../record/branch-state.js';
import { savedBacklog } from '../record/saved-backlog.js';
import { readWorkFile } from '../record/work-file.js';
import { type BacklogItem, pendingWork } from '../schema/backlog-item.js';
import { nextName } from '../schema/turn.js';
import type { Config } from '../schema/types.js';
import type { Plan } from './commit-turn.js';
import { type Committing, commitTurn } from './commit-turn.js';
import { usersTurn } from './skeleton.js';

export interface Opening extends Committing {
  task?: string;
  /** Stands for the task. With neither, the backlog's first pending item does. */
  item?: Pick<BacklogItem, 'text' | 'body'>;
  next?: string;
  base?: string;
  /** A plan is to be agreed before any code changes. */
  plan?: boolean;
}

interface Opened {
  dispute: string;
  task: string;
  next: string;
  warnings: string[];
}

export const slugify = (task: string): string =>
  task
    .normalize('NFKD')
    .toLowerCase()
    .replace(/\p{M}/gu, '')
    .match(/[a-z0-9]+/g)
    ?.slice(0, 5)
    .join('-')
    .slice(0, 40)
    .replace(/-$/, '') ?? 'task';

export const nameDispute = (task: string): string =>
  [new Date().toISOString().slice(0, 10).replaceAll('-', ''), slugify(task), randomBytes(2).toString('hex')].join('-');

export function knownParticipant(config: Config, name: string): string {
  const participant = participantNamed(config, nextName(name));
  if (!participant) throw new Failure(`"${name}" is not a participant`, `name one of: ${namesOf(config.participants)}`);
  return participant.name;
}

/** A config with approvers only serves a review, and no other dispute. */
export function requireWriter(config: Config): void {
  if (writers(config).length === 0) throw new Failure(NO_WRITER.message, NO_WRITER.fix);
}

export async function chooseTask(repo: Repo, { task, item }: Opening): Promise<Pick<BacklogItem, 'text' | 'body'>> {
  const chosen =
    task === undefined ? (item ?? pendingWork(await savedBacklog(repo))[0]) : { text: task.trim(), body: '' };
  if (chosen?.text) return chosen;
  const message = chosen ? 'the task is empty' : `there is no task, and no unticked work in ${BACKLOG}`;
  throw new Failure(message, 'give one: disput run "Fix the rounding of prices"');
}

async function baseOf(repo: Repo, { head }: BranchState, revision: string): Promise<string> {
  const { id } = await readCommit(repo, revision);
  const base = head && mergeBase(repo, id, head.id);
  if (!base) throw new Failure(`${revision} has no history in common with this branch`, 'check --base, or fetch more');
  return base;
}

/** The files of .disput/ that go with turn 0. An agent's holds only its own file, unless the config is not committed. */
function listOpeningFiles(repo: Repo, { state }: BranchState, byAgent: boolean): string[] {
  const { staged, unstaged, untracked } = resolved(uncommitted(repo));
  const changed = [...staged, ...unstaged, ...untracked].filter(
    (path) => !isCode(path) && !path.startsWith(`${TURNS}/`),
  );
  // A config that git ignores is not among the untracked files.
  const ignored = state.config ? [] : [CONFIG, BACKLOG].filter((file) => readWorkFile(repo, file));
  const all = [...new Set([...changed, ...ignored])];
  return byAgent && !all.includes(CONFIG) ? [] : all;
}

/** Works out turn 0 on top of an idle branch. */
export async function planOpening(
  repo: Repo,
  branchState: BranchState,
  opening: Opening,
): Promise<Opened & { plan: Plan }> {
  const { config, head } = branchState;
  const branch = requireBranch(branchState);
  if (branchState.dispute) {
    const fix = 'play on with `disput run`, end it with `disput decide --done "why"`, or use another branch';
    const file = folderOf(branchState.dispute.name);
    throw new Refusal([{ rule: 'turn-file', message: 'a dispute is open on this branch already', file, fix }]);
  }
  if (mergeHeads(repo).length) throw new Failure('a merge is in progress', 'commit it, or run `git merge --abort`');
  requireWriter(config);
  const { text: task, body } = await chooseTask(repo, opening);
  const base = opening.base === undefined ? undefined : await baseOf(repo, branchState, opening.base);
  const plan = opening.plan || undefined;
  const next = knownParticipant(config, opening.next ?? (base && !plan ? approvers : writers)(config)[0]?.name ?? '');
  const dispute = nameDispute(task);
  const write = { [turnFile(dispute, 0, 'user')]: usersTurn({ turn: 0, next, task, base, plan, version: 1 }, body) };
  const add = listOpeningFiles(repo, branchState, actorOf(process.env).agent);
  const leftOut = base ? uncommitted(repo).untracked.filter(isCode) : [];
  const warnings = [
    (head ? branch === defaultBranch(repo) : /^(main|master)$/.test(shortName(branch))) &&
      `${shortName(branch)} is the default branch, and takes only turns until the dispute ends; next time, \`git switch -c NAME\` first`,
    base && base === head?.id && `this branch has no commit that ${opening.base} lacks`,
    leftOut.length > 0 && `only commits are reviewed, so these untracked files are left out: ${listOf(leftOut)}`,
  ].filter((warning) => typeof warning === 'string');
  return { dispute, task, next, warnings, plan: { head, subject: `open a dispute: ${task}`, write, add, alone: true } };
}

/** Commits turn 0 in the work tree, through the hooks. */
export async function startDispute(repo: Repo, opening: Opening = {}): Promise<Opened> {
  const opened = await planOpening(repo, await readBranchState(repo), opening);
  await commitTurn(repo, opened.plan, opening);
  return opened;
}
