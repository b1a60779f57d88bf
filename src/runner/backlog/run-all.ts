// `run --all`: each pending item of the backlog on a branch of its own. None of those is checked out.

import { Usage } from '../../agents/adapter.js';
import { EXIT, Failure, freeName, Refusal } from '../../base/messages.js';
import { isCode, TURNS } from '../../base/paths.js';
import { shortName } from '../../git/refs.js';
import { type Commit, findCommit, readCommit } from '../../git/repo.js';
import { listUncommitted } from '../../git/work-tree.js';
import { writers } from '../../protocol/roles.js';
import { backlogAt } from '../../record/backlog.js';
import { type BranchState, readBranchState } from '../../record/state.js';
import { type BacklogItem, pendingWork } from '../../schema/backlog-item.js';
import type { Config } from '../../schema/types.js';
import { land } from '../../turns/land.js';
import { knownParticipant, type Opening, requireWriter, slugify } from '../../turns/users-turn.js';
import { branchTarget, moveTarget, readOpenAt } from '../accept.js';
import { assertBudget } from '../attempts/fallbacks.js';
import {
  assertCanPlay,
  conclude,
  describeLastDispute,
  ensureHooks,
  findTurnNumber,
  openDispute,
  playOpen,
  takeBranch,
} from '../dispute.js';
import { asStop, BranchStop, interruption, type Reason, type Stop } from '../events.js';
import { claim, claimedElsewhere, dropClaim, ITEM_BRANCHES, mayJoin } from '../relay/claims.js';
import {
  assertSoundIncoming,
  assertTrustedAt,
  assertTrustedHere,
  findRemote,
  synchronize,
  trackingRef,
} from '../relay/sync.js';
import type { Run } from '../run.js';
import { branchFor, requireStart } from '../worktree.js';
import { ItemDisputes, type ItemResult } from './item-disputes.js';

/** What all items of one `run --all` share. */
interface ItemPlan {
  /** The person's branch, and the commit there that every item's branch starts from. */
  from: BranchState & { head: Commit };
  /** How each item's dispute is opened. */
  opening: Pick<Opening, 'next' | 'plan'>;
  disputes: ItemDisputes;
  land?: boolean;
}

/** Opens the item's dispute, or takes it from the remote. False if another machine has claimed that branch first. */
async function prepareBranch(run: Run, plan: ItemPlan, item: BacklogItem, branch: string, isKnown: boolean) {
  const { repo } = run;
  const { disputes, from } = plan;
  const { remote } = disputes;
  const { config, head } = from;
  const name = plan.opening.next ?? writers(config)[0]?.name ?? '';
  // A claim never expires, so a machine on which `setup` fails must make none.
  if (remote && !isKnown && config.setup.length)
    await run.seats.open({ name, participant: name, branch, head: head.id, config });
  if (!isKnown) await openDispute(run, from, branch, { ...plan.opening, item }, true);
  if (!remote) return true;
  if (isKnown && !disputes.local.has(branch)) {
    const tip = await readCommit(repo, disputes.branches.get(branch) as string);
    await assertSoundIncoming(repo, tip, head.id, shortName(trackingRef(remote, branch)));
    await moveTarget(run, branchTarget(branch), undefined, tip);
  }
  await assertTrustedAt(repo, await readCommit(repo, branch), `on ${shortName(branch)}`);
  if (await claim(run, remote, branch, head.id)) {
    if (isKnown) await synchronize(run, branch);
    return true;
  }
  await dropClaim(run, branch, head.id);
  return false;
}

/** No work tree has the branch, so the project's hooks see the landed commit in a seat. */
async function landItem(run: Run, branch: string, config: Config): Promise<void> {
  const { commit, subject } = await land(run.repo, {
    branch,
    passHooks: ({ tree, parents, message }) =>
      run.checks.passHooks({ branch, head: parents[0] as string, tree, config, participant: 'user' }, message, {}),
  });
  run.emit({ type: 'landed', branch: shortName(branch), commit, subject });
}

async function playOnBranch(run: Run, plan: ItemPlan, item: BacklogItem, branch: string): Promise<ItemResult> {
  const { repo } = run;
  run.emit({ type: 'item-started', branch: shortName(branch), task: item.text });
  const head = await readCommit(repo, branch);
  const open = await readOpenAt(repo, branchTarget(branch), head);
  const { stop, usage } = open
    ? await playOpen(run, open)
    : { stop: await describeLastDispute(repo, head), usage: plan.land ? new Usage() : undefined };
  run.emit({ type: 'item-stopped', branch: shortName(branch), message: stop.message });
  const tip = await readCommit(repo, branch);
  const turns = (await readOpenAt(repo, branchTarget(branch), tip))?.dispute?.last ?? findTurnNumber(tip);
  if (plan.land && stop.reason === 'done') await landItem(run, branch, plan.from.config);
  return { task: item.text, branch, turns, stop, usage };
}

/** Skips an item that is finished, waits, or is another runner's. Else it chooses its branch, and plays there. */
async function playItem(run: Run, plan: ItemPlan, item: BacklogItem): Promise<ItemResult> {
  const { repo } = run;
  const { from, disputes } = plan;
  if (run.signal.aborted) throw interruption();
  const settle = async (): Promise<[ItemResult | undefined, boolean]> => {
    const row = await disputes.find(item);
    if (!row?.branch) return [row, false];
    // A run may have been killed between the approval and the landing.
    const isUnlanded = plan.land && row.stop?.message === 'approved' && row.branch.startsWith(ITEM_BRANCHES);
    if (isUnlanded && findTurnNumber(await readCommit(repo, row.branch)) === row.turns) return [row, false];
    if (row.stop || disputes.local.has(row.branch)) return [row, Boolean(row.stop) && !disputes.isUnsent(row.branch)];
    const joins = await mayJoin(run, disputes.branches.get(row.branch) as string);
    return joins ? [row, false] : [{ ...row, stop: claimedElsewhere(row.branch) }, true];
  };
  let [known, isSettled] = await settle();
  if (!isSettled) {
    // Another runner may have taken it up meanwhile.
    await disputes.refresh();
    [known, isSettled] = await settle();
  }
  if (known && isSettled) return known;
  assertBudget(run, from.config.limits);
  const { branches } = disputes;
  const branch =
    known?.branch ??
    branchFor(
      freeName(slugify(item.text), (name) => !branches.has(branchFor(name, branches))),
      branches,
    );
  if (!(await run.lock.tryTake(branch))) return known ?? { task: item.text, branch };
  try {
    await takeBranch(run, branch);
    const isOvertaken = !known && (await findCommit(repo, branch));
    if (!isOvertaken && (await prepareBranch(run, plan, item, branch, known !== undefined)))
      return await playOnBranch(run, plan, item, branch);
  } catch (error) {
    // Where no dispute is open yet, the cause is not the item's.
    if (run.signal.aborted || !(known || (await findCommit(repo, branch)))) throw error;
    const { stop } = await conclude(run, from.config, { branch, stop: await asStop(run, error), usage: new Usage() });
    return { task: item.text, branch, turns: known?.turns, stop };
  } finally {
    // A seat that is still held would serve the next item, and lose this one's partial work.
    run.seats.close();
  }
  await disputes.refresh();
  return playItem(run, plan, item);
}

export interface RunOfAll {
  rows: ItemResult[];
  usage: Usage;
  /** What ended the run before its last item. */
  cut?: Stop;
  exitCode: number;
}

/** After these the next item would fare no better. */
const FATAL: Reason[] = ['interrupted', 'error', 'login', 'quota', 'outage', 'budget'];

const isFatal = (stop: Stop) => FATAL.includes(stop.reason) && !(stop instanceof BranchStop);

const PRECEDENCE: number[] = [EXIT.interrupted, EXIT.broken, EXIT.usage, EXIT.agent, EXIT.waiting];

export async function playAll(
  run: Run,
  { land, next, plan }: ItemPlan['opening'] & { land?: boolean },
): Promise<RunOfAll> {
  const { repo } = run;
  if (run.sync) await assertTrustedHere(repo);
  const here = await readBranchState(repo);
  const from = { ...here, head: requireStart(here, '--all') };
  const [file] = listUncommitted(repo).filter((each) => !isCode(each) && !each.startsWith(`${TURNS}/`));
  if (file) throw new Failure(`--all starts each item from a commit, and ${file} is not committed`, 'commit it first');
  const backlog = await backlogAt(repo, from.head.tree);
  if (!backlog.value) throw new Refusal(backlog.problems);
  const remote = run.sync ? await findRemote(repo, here.branch ?? 'HEAD') : undefined;
  requireWriter(from.config);
  if (next) knownParticipant(from.config, next);
  await assertCanPlay(run, from.config);
  ensureHooks(repo, run);
  const disputes = new ItemDisputes(run, from.head.id, remote);
  await disputes.refresh();

  const rows: ItemResult[] = [];
  let cut: Stop | undefined;
  for (const item of pendingWork(backlog.value)) {
    let row: ItemResult = { task: item.text, unread: run.signal.aborted };
    try {
      if (!cut) row = await playItem(run, { from, opening: { next, plan }, land, disputes }, item);
      else if (!row.unread) row = await disputes.find(item).then((known) => (known?.stop ? known : row));
      if (row.stop && isFatal(row.stop)) cut ??= row.stop;
    } catch (error) {
      cut ??= await asStop(run, error);
    }
    rows.push(row);
  }
  // The command takes up the whole backlog, and no one dispute.
  const stop = cut ? { reason: cut.reason, message: cut.message, at: new Date().toISOString() } : run.lock.record.stop;
  run.lock.note({ stop, findsBranch: cut !== undefined, ...(cut && { dispute: undefined }) });
  const codes = [cut, ...rows.map((row) => row.stop)].map((each) => each?.exitCode);
  return { rows, usage: run.spending[0], cut, exitCode: PRECEDENCE.find((code) => codes.includes(code)) ?? EXIT.ok };
}
