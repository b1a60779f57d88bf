import path from 'node:path';
import { EXIT, Failure } from '../base/errors.js';
import { remove, statOrNothing } from '../base/files.js';
import { BACKLOG, CONFIG, folderOf, isCode, turnFile } from '../base/paths.js';
import { Refusal } from '../base/problem.js';
import type { Source } from '../base/source.js';
import { count, listOf } from '../base/text.js';
import { abortMerge, beginMerge, resetIndexAt, treeWith } from '../git/commit.js';
import { mergeHeads } from '../git/in-progress.js';
import { entryAt, readCommit } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { indexTree, listUncommitted, resolved, uncommitted } from '../git/work-tree.js';
import { ledgerOf } from '../protocol/ledger.js';
import { isPlanAgreed, nextAfterUser } from '../protocol/next.js';
import { isPlanning } from '../protocol/plan.js';
import { withQueued } from '../protocol/queue.js';
import { configFor } from '../protocol/review.js';
import type { Dispute } from '../protocol/state.js';
import type { Checkout } from '../record/branch-state.js';
import { listPending, takeFromQueue } from '../record/queue.js';
import { FILES, rescue, restoreCommand } from '../record/rescue.js';
import { savedBacklog, tickItems } from '../record/saved-backlog.js';
import { configAt } from '../record/state.js';
import { readWorkFile } from '../record/work-file.js';
import { pendingDecisions } from '../schema/backlog-item.js';
import type { Config, Ruling, TurnFields } from '../schema/types.js';
import { type Committing, commitTurn } from './commit-turn.js';
import { writeCommit } from './signing.js';
import { usersTurn } from './skeleton.js';
import { knownParticipant } from './start.js';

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
    const taken = listPending(repo, dispute);
    const said = withQueued(dispute.turns, taken, body);
    await takeFromQueue(repo, dispute, taken, turn, () =>
      commitTurn(repo, { head, subject, write: { [file]: usersTurn(fields, said), ...write } }, decision),
    );
    if (unfinished.length) await setUnfinishedTurnAside(repo, unfinished, decision);
    return next;
  } catch (error) {
    if (began) abortMerge(repo);
    throw error;
  }
}

/** On an idle branch a decision is an ordinary commit of the backlog. */
export async function decideItem(repo: Repo, { head }: Checkout, decision: Decision): Promise<void> {
  const { write, body } = await decidedItem(repo, decision);
  await commitTurn(repo, { head, subject: `decide: ${body}`, write, alone: true }, decision);
}
