// A dispute on a branch: open it, play it, and tell why it stopped.

import { Usage } from '../agents/adapter.js';
import { count, Failure, formatProblems, oneLine } from '../base/messages.js';
import { signsCommits, treeWith } from '../git/commit.js';
import { currentBranch, shortName } from '../git/refs.js';
import { type Commit, findCommit, type Repo } from '../git/repo.js';
import { editTree } from '../git/trees.js';
import { assertIdentity, assertNoOperation } from '../git/work-tree.js';
import { hooksFault, installHooks } from '../hooks/install/install.js';
import { wakeGuard } from '../hooks/install/project-hooks.js';
import { judge } from '../protocol/judge.js';
import { notClosed } from '../protocol/ledger.js';
import { actorOf } from '../protocol/roles.js';
import { isUsers } from '../protocol/state.js';
import { readOutcome } from '../record/catalog.js';
import { lastDispute } from '../record/history.js';
import { listQueued } from '../record/queue.js';
import { readStep } from '../record/replay.js';
import type { BranchState, Checkout } from '../record/state.js';
import { configAt, readStateAtCommit, requireBranch, requireDueTurn, stateAt } from '../record/state.js';
import { isSameText } from '../schema/backlog-item.js';
import type { Config, Turn } from '../schema/types.js';
import { MessageRefused } from '../seat/project-hooks.js';
import { BY_THE_CONFIG } from '../turns/commit-turn.js';
import { writeCommit } from '../turns/signing.js';
import { questionOf, threadLines } from '../turns/skeleton.js';
import { type Opening, planOpening, requireWriter } from '../turns/users-turn.js';
import {
  accept,
  assertHomeUntouched,
  assertSoundUpTo,
  branchTarget,
  moveTarget,
  readBranch,
  readOpenAt,
} from './accept.js';
import { checkSwaps, isPlayedByHand } from './attempts/fallbacks.js';
import { checkCast, playsHere } from './attempts/players.js';
import { writeFiles } from './draft.js';
import { asStop, Stop } from './events.js';
import { synchronize } from './relay/sync.js';
import { playOn, warnOfUnplayed } from './round.js';
import { type Controls, type Run, runSupervised } from './run.js';
import { changeState, readState } from './state.js';
import { readStatus } from './status.js';

export interface Result {
  branch: string;
  stop: Stop;
  usage: Usage;
}

/** Why the runner cannot play the turn that is due, if it is somebody else's to play. */
export function waitingIn(branchState: BranchState, run: Run): Stop | undefined {
  const { player, ledger } = branchState;
  if (player && playsHere(run, player)) return undefined;
  if (player && !isPlayedByHand(run, player)) {
    const message = `it is ${player.name}'s turn, and this run plays ${run.as?.join(', ')}`;
    return new Stop('elsewhere', message, 'run it again once that turn is played, or add --sync --wait');
  }
  if (player) {
    const fix = `\`disput brief\` tells the turn and \`disput turn\` writes its file; commit it, then: ${run.again}`;
    return new Stop('by-hand', `waiting for ${player.name}, who plays by hand`, fix);
  }
  const asker = ledger.turns.at(-1)?.question ? `${ledger.turns.at(-1)?.participant} asks` : 'waiting for you';
  const fix = [...notClosed(ledger).flatMap(threadLines), 'answer with: disput decide "..."'];
  return new Stop('user', `${asker}: ${questionOf(branchState)?.trim()}`, fix.join('\n'));
}

/** Of a commit that the runner wrote. */
export const findTurnNumber = ({ message }: Commit): number => Number(/^Disput-Turn: (\d+)$/m.exec(message)?.[1] ?? 0);

const READ_IT = 'read the dialogue with: disput log';

function approved({ turn }: Pick<Turn, 'turn'>, task = ''): Stop {
  const [subject = ''] = task.trim().split('\n', 1);
  return new Stop('done', `DONE, approved after ${count(turn, 'turn')}: ${oneLine(subject)}`, READ_IT);
}

/** The end of a dispute that somebody else has played to its end. */
export async function describeLastDispute(repo: Repo, head: Commit): Promise<Stop> {
  const folder = await lastDispute(repo, head.id);
  if (!folder) return new Stop('done', 'no dispute is open on this branch, so there is nothing to play');
  const { dispute, outcome, problems } = await readOutcome(repo, head, folder);
  if (outcome === 'approved') return approved({ turn: dispute.last }, dispute.turns[0]?.task);
  if (outcome === 'broken')
    return new Stop('broken', `the record of ${dispute.name} is broken`, formatProblems(problems));
  return new Stop('done', `${dispute.name} was ${outcome}`, READ_IT);
}

const ON_STOP_SECONDS = 60;

/** Tells `status` and `on_stop` that a dispute has stopped. Neither can fail the run. */
export async function conclude(run: Run, config: Config | undefined, result: Result): Promise<Result> {
  const { stop, usage } = result;
  if (run.wait && stop.reason === 'elsewhere') return result;
  const { reason, message, fix, exitCode: exit_code } = stop;
  const warn = (text: string) => run.emit({ type: 'warning', message: text.trim() });
  run.emit({ type: 'dispute-stopped', branch: shortName(result.branch), reason, message, fix, exit_code, usage });
  try {
    run.lock.note({ stop: { reason, message, at: new Date().toISOString() } });
    if (!config?.on_stop) return result;
    // The branch need not be the one that is checked out.
    const status = await readStatus(run.repo, await readBranch(run.repo, result.branch).catch(() => undefined));
    const stdin = `${JSON.stringify({ ...status, reason, message, exit_code })}\n`;
    const fault = await runSupervised(run, ['sh', '-c', config.on_stop], { seconds: ON_STOP_SECONDS, stdin });
    if (fault) warn(`on_stop: \`${config.on_stop}\` ${fault.ending}\n${fault.output}`);
  } catch (error) {
    warn(`\`disput status\` and on_stop may not hear why the runner stopped: ${(error as Error).message}`);
  }
  return result;
}

/** The runner does not play unguarded. `installHooks` keeps other hooks, and throws if the guard is still not live. */
export function ensureHooks(repo: Repo, { emit }: Controls): void {
  const fault = hooksFault(repo);
  // Also without a fault: after a move, the first hook would update their files, and that would look like tampering.
  const notes = installHooks(repo);
  if (fault) emit({ type: 'hooks-installed', fault: fault.message, notes });
  wakeGuard(repo);
}

/** Tells all that would keep the run from playing, before any agent is paid. */
export async function assertCanPlay(run: Run, config: Config): Promise<void> {
  const { repo } = run;
  assertIdentity(repo);
  if (signsCommits(repo)) {
    const tree = await editTree(repo, undefined, {});
    await writeCommit(repo, { tree, parents: [], message: 'A test of signing' }, 'person');
  }
  await checkCast(run, config);
}

/** Takes the lock of a branch. Throws if the hooks or git's config have changed since a runner was killed there. */
export async function takeBranch(run: Run, branch: string): Promise<void> {
  await run.lock.take(branch);
  const { home, seats } = readState(run.repo, branch);
  const head = home && (await findCommit(run.repo, branch));
  if (head) await assertHomeUntouched(run, branchTarget(branch), head, Object.keys(seats)[0] ?? 'the last', home);
}

/** Writes turn 0 on top of `from`, and puts it on a branch. `isNew` says that the branch does not exist yet. */
export async function openDispute(run: Run, from: BranchState, branch: string, opening: Opening, isNew = false) {
  const { repo } = run;
  const { head } = from;
  const target = branchTarget(branch);
  const { plan, dispute, task, warnings } = await planOpening(repo, { ...from, branch }, opening);
  const tree = await writeFiles(repo, plan.add?.length ? treeWith(repo, head?.id, plan.add) : head?.tree, plan.write);
  // Turn 0 is by whoever started the runner, with their rights and no more.
  const proposal = { tree, head, actor: actorOf(process.env), wording: { summary: plan.subject } };
  const { commit } = await accept(run, target, proposal).catch((error) => {
    throw error instanceof MessageRefused
      ? new Failure(error.message, `${error.fix}\n${BY_THE_CONFIG}`, error.exitCode)
      : error;
  });
  await moveTarget(run, target, isNew ? undefined : head, commit);
  for (const message of warnings) run.emit({ type: 'warning', message });
  run.emit({ type: 'dispute-opened', dispute, task });
  return readStateAtCommit(repo, branch, commit);
}

function assertResumable({ ledger }: BranchState, { task, next, base, plan }: Opening): void {
  const open = ledger.turns[0]?.task;
  if (task === undefined ? next === undefined && base === undefined && !plan : isSameText(task, open)) return;
  const fix = 'play it on with `disput run` alone, end it with `disput decide --done "why"`, or use another branch';
  throw new Failure(`a dispute is open on this branch already: ${oneLine(open ?? '')}`, fix);
}

/** Notes which dispute this run plays, and how it takes part in it. */
export function noteDispute({ repo, lock, as, sync, wait }: Run, { branch, dispute }: Checkout): void {
  if (!branch || !dispute) return;
  lock.note({ dispute: dispute.name });
  const relay = as || sync ? { dispute: dispute.name, options: { as, sync, wait } } : undefined;
  if (relay || readState(repo, branch).relay) changeState(repo, branch, (state) => Object.assign(state, { relay }));
}

/** Plays the dispute that is open on a branch whose lock the run has, until it stops. */
export async function playOpen(run: Run, state: BranchState): Promise<Result> {
  const { repo } = run;
  const branch = requireBranch(state);
  const due = requireDueTurn(state);
  const usage = new Usage();
  const play = async (): Promise<Stop> => {
    const head = await playOn(run, branchTarget(branch), due);
    const now = await readOpenAt(repo, branchTarget(branch), head);
    warnOfUnplayed(run, due, now !== undefined);
    if (now) return waitingIn(now, run) as Stop;
    if (run.sync) return describeLastDispute(repo, head);
    return approved({ turn: findTurnNumber(head) }, due.ledger.turns[0]?.task);
  };
  if (hasWork(run, due)) await assertSoundUpTo(repo, due.head);
  noteDispute(run, state);
  run.spending.push(usage);
  const stop = await play().catch((error) => asStop(run, error));
  run.spending.pop();
  return conclude(run, due.config, { branch, stop, usage });
}

/** Whether the runner has anything to do in a dispute. */
const hasWork = (run: Run, state: BranchState) =>
  !waitingIn(state, run) || (state.problems.length === 0 && listQueued(run.repo, state.dispute?.name ?? '').length > 0);

/** Opens a dispute if the branch is idle, and plays it until it stops. What keeps it from beginning is thrown. */
export async function playDispute(run: Run, branch: string, opening: Opening): Promise<Result> {
  const { repo } = run;
  let state = await readBranch(repo, branch);
  if (state.dispute) assertResumable(state, opening);
  else requireWriter(state.config);
  checkSwaps(run, state.config);
  if (!state.dispute || hasWork(run, state)) {
    if (branch === currentBranch(repo)) assertNoOperation(repo);
    await assertCanPlay(run, state.config);
  }
  ensureHooks(repo, run);
  if (state.dispute) return playOpen(run, state);
  state = await openDispute(run, state, branch, opening);
  noteDispute(run, state);
  // Another machine may have opened a dispute on this branch first.
  const followed = run.sync && (await synchronize(run, branch));
  return followed ? playDispute(run, branch, {}) : playOpen(run, state);
}

/** A runner that was killed just after a dispute's last turn had no time to say so. Its next run must not open another. */
export async function findUntoldEnd(run: Run, branch: string, { task }: Opening): Promise<Result | undefined> {
  const { repo } = run;
  const head = readState(repo, branch).home && (await findCommit(repo, branch));
  if (!head || (await stateAt(repo, head.tree)).open.length) return undefined;
  changeState(repo, branch, (state) => Object.assign(state, { home: undefined, drafts: {}, seats: {} }));
  const { turn, dispute } = judge(await readStep(repo, head));
  if (!turn || isUsers(turn) || (task !== undefined && !isSameText(task, dispute?.turns[0]?.task))) return undefined;
  await assertSoundUpTo(repo, head);
  const stop = approved(turn, dispute?.turns[0]?.task);
  return conclude(run, (await configAt(repo, head.tree))?.value, { branch, stop, usage: new Usage() });
}
