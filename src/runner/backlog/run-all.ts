// `run --all`: each pending item of the backlog on a branch of its own. None of those is checked out.

import type { Usage } from '../../agents/usage.js';
import { EXIT, Failure } from '../../base/errors.js';
import { isCode, TURNS } from '../../base/paths.js';
import { Refusal } from '../../base/problem.js';
import { listUncommitted } from '../../git/work-tree.js';
import { backlogAt } from '../../record/backlog.js';
import { readBranchState } from '../../record/branch-state.js';
import { pendingWork } from '../../schema/backlog-item.js';
import { knownParticipant, requireWriter } from '../../turns/start.js';
import { assertCanPlay, ensureHooks } from '../dispute.js';
import { findRemote } from '../relay/remote.js';
import { assertTrustedHere } from '../relay/trust.js';
import type { Run } from '../run.js';
import type { Reason } from '../stop.js';
import { asStop, BranchStop, type Stop } from '../stop.js';
import { requireStart } from '../worktree.js';
import type { ItemResult } from './item-disputes.js';
import { ItemDisputes } from './item-disputes.js';
import type { ItemPlan } from './play-item.js';
import { playItem } from './play-item.js';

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
