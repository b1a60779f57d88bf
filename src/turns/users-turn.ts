// The user's turns, made in the work tree: turn 0, and each decision.

import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { remove, statOrNothing } from '../base/files.js';
import { count, EXIT, Failure, listOf, Refusal, type Source } from '../base/messages.js';
import { BACKLOG, CONFIG, folderOf, isCode, TURNS, turnFile } from '../base/paths.js';
import { listSecrets } from '../fence/secrets.js';
import { beginMerge, resetIndexAt, treeWith } from '../git/commit.js';
import { defaultBranch, mergeBase, shortName } from '../git/refs.js';
import { git, type Repo, readCommit } from '../git/repo.js';
import { entryAt } from '../git/trees.js';
import { indexTree, listUncommitted, mergeHeads, resolved, uncommitted } from '../git/work-tree.js';
import { ledgerOf } from '../protocol/ledger.js';
import { isPlanAgreed, isPlanning, nextAfterUser } from '../protocol/next.js';
import { withQueued } from '../protocol/queue.js';
import { actorOf, approvers, configFor, namesOf, participantNamed, writers } from '../protocol/roles.js';
import { NO_WRITER } from '../protocol/rules/format.js';
import type { Dispute } from '../protocol/state.js';
import { savedBacklog, tickItems } from '../record/backlog.js';
import { FILES, rescue, restoreCommand } from '../record/layout.js';
import { listPending, takeFromQueue } from '../record/queue.js';
import { type BranchState, type Checkout, configAt, readBranchState, requireBranch } from '../record/state.js';
import { readWorkFile } from '../record/work-file.js';
import { type BacklogItem, pendingDecisions, pendingWork } from '../schema/backlog-item.js';
import { nextName } from '../schema/turn.js';
import type { Config, Ruling, TurnFields } from '../schema/types.js';
import { type Committing, commitTurn, type Plan } from './commit-turn.js';
import { writeCommit } from './signing.js';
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

export interface Decision extends Committing {
  text: string;
  rulings: Omit<Ruling, 'note'>[];
  /** A participant or DONE. */
  next?: string;
  merge?: string;
  /** The number of a pending [USER] item, from 1. */
  item?: number;
  /** Sends an agreed plan back, instead of accepting it. */
  plan?: boolean;
}

async function decidedItem(repo: Repo, { item, text }: Decision) {
  if (item === undefined) return { write: {}, body: text };
  const pending = pendingDecisions(await savedBacklog(repo));
  const chosen = pending[item - 1];
  if (!chosen) {
    const fix = '`disput status` numbers them';
    throw new Failure(`there is no item ${item}: ${BACKLOG} has ${count(pending.length, 'pending [USER] item')}`, fix);
  }
  return {
    write: await tickItems(readWorkFile(repo, BACKLOG) as Source, [chosen], text),
    body: `On "${chosen.text}": ${text}`,
  };
}

/** Whether it began a merge that waits to be committed. */
async function merged(repo: Repo, revision: string | undefined): Promise<boolean> {
  if (revision === undefined) return false;
  const { id } = await readCommit(repo, revision);
  if (mergeHeads(repo).includes(id)) return false;
  const conflicts = beginMerge(repo, revision);
  if (conflicts.length === 0) return mergeHeads(repo).length > 0;
  const fix = 'resolve them, `git add` them, and run `disput decide` again; or give up with `git merge --abort`';
  throw new Failure(`the merge has conflicts in ${conflicts.join(', ')}`, fix, EXIT.waiting);
}

/** The front matter of the user's turn. `config` is the one that judges it, and `changed` whether it changes code. */
export function decisionFields(dispute: Dispute, config: Config, decision: Decision, changed = false): UsersFields {
  const ledger = ledgerOf(dispute.turns, config);
  if (ledger.turns.length === 0) throw new Refusal(dispute.problems);
  const fields = saidFields(dispute, decision, changed);
  const wanted = decision.next ?? nextAfterUser(ledger, config, fields);
  const next = wanted === 'DONE' ? wanted : knownParticipant(configFor(ledger.turns[0], config), wanted);
  return { ...fields, next };
}

type UsersFields = Omit<TurnFields, 'participant' | 'role'>;

/** The fields that need no config, so that DONE can follow a broken one. */
function saidFields({ last }: Dispute, decision: Decision, changed: boolean): UsersFields {
  const rulings = decision.rulings.map((ruling) => ({ ...ruling, note: decision.text }));
  return {
    turn: last + 1,
    next: 'DONE',
    changed: changed || undefined,
    plan: decision.plan || undefined,
    rulings: rulings.length ? rulings : undefined,
  };
}

/** The user's turn is judged by the config that it commits, so that is where `next` is looked up. */
async function stagedConfig(repo: Repo): Promise<Config> {
  const config = await configAt(repo, indexTree(repo));
  if (!config) throw new Failure(`this turn would have no ${CONFIG}`, 'restore it, or end the dispute with --done');
  if (!config.value) throw new Refusal(config.problems);
  return config.value;
}

/** Whether the user's turn comes before the plan is agreed, and so keeps the planning going. */
function interruptsPlanning({ turns }: Dispute, config: Config | undefined): boolean {
  const ledger = ledgerOf(turns, config);
  return config !== undefined && isPlanning(ledger) && !isPlanAgreed(ledger, config);
}

/** The new files in a dispute's folder: a turn that was begun by hand, and its proofs. */
async function listUnfinishedTurn(repo: Repo, head: Checkout['head'], { name }: Dispute): Promise<string[]> {
  const files = listUncommitted(repo).filter((file) => file.startsWith(`${folderOf(name)}/`));
  const committed = await Promise.all(files.map((file) => entryAt(repo, head?.tree, file)));
  return files.filter((file, index) => !committed[index] && statOrNothing(path.join(repo.root, file)));
}

/** Left in the work tree, the files would have the next `git add -A` refused. */
async function setUnfinishedTurnAside(repo: Repo, files: string[], { onOutput }: Committing): Promise<void> {
  const commit = { tree: treeWith(repo, 'HEAD', files), parents: ['HEAD'], message: 'an unfinished turn\n' };
  const ref = rescue(repo, `unfinished-turn-${FILES}`, (await writeCommit(repo, commit)).id);
  for (const file of files) remove(path.join(repo.root, file));
  onOutput?.(`set aside an unfinished turn: ${listOf(files)}; to get it back: ${restoreCommand(ref)}\n`);
}

/** Commits the user's turn with whatever is staged or queued, and gives its `next`. */
export async function decideIn(
  repo: Repo,
  { head, state }: Checkout,
  dispute: Dispute,
  decision: Decision,
): Promise<string> {
  const began = await merged(repo, decision.merge);
  try {
    const unfinished = decision.next === 'DONE' ? await listUnfinishedTurn(repo, head, dispute) : [];
    if (unfinished.length) resetIndexAt(repo, unfinished);
    const { staged } = resolved(uncommitted(repo));
    const { write, body } = await decidedItem(repo, decision);
    const changed = staged.some(isCode);
    const plan = decision.plan || interruptsPlanning(dispute, state.config?.value);
    const fields =
      decision.next === 'DONE'
        ? saidFields(dispute, decision, changed)
        : decisionFields(dispute, await stagedConfig(repo), { ...decision, plan }, changed);
    const { turn, next } = fields;
    const file = turnFile(dispute.name, turn, 'user');
    const subject = `turn ${turn} by the user: ${decision.text}`;
    if (state.config?.value) listSecrets(repo, state.config.value);
    const taken = listPending(repo, dispute);
    const said = withQueued(dispute.turns, taken, body);
    await takeFromQueue(repo, dispute, taken, turn, () =>
      commitTurn(repo, { head, subject, write: { [file]: usersTurn(fields, said), ...write } }, decision),
    );
    if (unfinished.length) await setUnfinishedTurnAside(repo, unfinished, decision);
    return next;
  } catch (error) {
    if (began) git(repo, ['merge', '--abort']);
    throw error;
  }
}

/** On an idle branch a decision is an ordinary commit of the backlog. */
export async function decideItem(repo: Repo, { head }: Checkout, decision: Decision): Promise<void> {
  const { write, body } = await decidedItem(repo, decision);
  await commitTurn(repo, { head, subject: `decide: ${body}`, write, alone: true }, decision);
}
