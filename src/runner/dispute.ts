import { findCommit } from '../git/objects.js';
import { shortName } from '../git/refs.js';
import { configAt } from '../git/state.js';
import { isSameText } from '../schema/backlog-item.js';
import { explainError } from '../schema/failure.js';
import { isCode, TURNS } from '../schema/paths.js';
import { Failure, Refusal } from '../schema/problem.js';
import { oneLine } from '../schema/text.js';
import type { Config } from '../schema/types.js';
import { assertSoundUpTo } from './audit/commits.js';
import { recordStop } from './away.js';
import { markedCommit } from './child.js';
import { onStop } from './chores.js';
import { approved, playOn, takeUp, waitingIn } from './loop.js';
import { loadPending } from './pending.js';
import { assertNoEdits, checkPlayers, ensureHooks } from './preflight.js';
import { recover } from './recover.js';
import type { Run } from './run.js';
import { branchOf, dueIn, type Situation, situationOf } from './situation.js';
import { type Opening, startDispute } from './start.js';
import { interruption, Stop, wasInterrupted } from './stop.js';
import { Usage } from './usage.js';

export interface Result {
  branch: string;
  stop: Stop;
  usage: Usage;
}

export async function asStop({ signal }: Run, error: unknown): Promise<Stop> {
  if (error instanceof Stop) return error;
  if (await wasInterrupted(signal)) return interruption();
  const { text, exitCode } = explainError(error);
  const [message = '', ...rest] = text.replace(/^disput: /, '').split(/\n(?: {2})?/);
  return new Stop(error instanceof Refusal ? 'broken' : 'error', message, rest.join('\n'), exitCode);
}

/** Tells `status` and `on_stop` that a dispute has stopped. */
async function conclude(run: Run, config: Config | undefined, result: Result): Promise<Result> {
  const { branch, stop } = result;
  run.record(`stopped (${stop.reason}): ${stop.message}`);
  try {
    recordStop(run.repo, run.id, { branch: shortName(branch), reason: stop.reason, message: stop.message });
  } catch (error) {
    run.warn(`\`disput status\` will not know why the runner stopped: ${(error as Error).message}`);
  }
  if (config) await onStop(run, config, stop);
  return result;
}

/** Audits what a killed runner left. Gives a result if that stops its dispute. */
export async function resume(run: Run): Promise<(Result & { task?: string }) | undefined> {
  const { branch = '', head } = loadPending(run.repo) ?? {};
  const stopped = async (stop: Stop) => {
    const config = (await configAt(run.repo, head && (await findCommit(run.repo, head))?.tree))?.value;
    return conclude(run, config, { branch, stop, usage: new Usage() });
  };
  try {
    const { turn, dispute } = (await recover(run))?.judgement ?? {};
    const task = dispute?.turns[0]?.task;
    return turn?.next === 'DONE' ? { ...(await stopped(approved(turn, task))), task } : undefined;
  } catch (error) {
    if (error instanceof Stop) return stopped(error);
    throw error;
  }
}

function assertResumable({ ledger }: Situation, { task, next, base }: Opening): void {
  const open = ledger.turns[0]?.task;
  if (task === undefined ? next === undefined && base === undefined : isSameText(task, open)) return;
  const fix = 'play it on with `disput run` alone, end it with `disput decide --done "why"`, or use another branch';
  throw new Failure(`a dispute is open on this branch already: ${oneLine(open ?? '')}`, fix);
}

async function open(run: Run, opening: Opening): Promise<Situation> {
  assertNoEdits(run.repo, (file) => !isCode(file) && !file.startsWith(`${TURNS}/`));
  // Turn 0 is committed by whoever started the runner, with their rights and no more.
  const { dispute, task, warnings } = await markedCommit(run, (env) => startDispute(run.repo, { ...opening, env }));
  for (const warning of warnings) run.warn(warning);
  run.say(`opened ${dispute}: ${oneLine(task)}`);
  return situationOf(run.repo);
}

/**
 * Opens a dispute if the branch is idle, and plays it until it stops. What keeps it from beginning is thrown.
 * `checked` says that the participants were checked already.
 */
export async function playDispute(run: Run, opening: Opening, { checked = false } = {}): Promise<Result> {
  const { repo } = run;
  let situation = await situationOf(repo);
  const branch = branchOf(situation);
  run.lock.claim(branch);
  if (situation.dispute) assertResumable(situation, opening);
  if (!checked && !(situation.dispute && waitingIn(situation))) checkPlayers(repo, situation.config, run);
  ensureHooks(repo, run);
  if (!situation.dispute) situation = await open(run, opening);
  const due = dueIn(situation);
  if (!waitingIn(due)) await assertSoundUpTo(repo, due.head);
  const usage = new Usage();
  const stop = waitingIn(due) ?? (await playOn(run, due, takeUp(run, due), usage).catch((error) => asStop(run, error)));
  return conclude(run, due.config, { branch, stop, usage });
}

/** What `disput run` does in one work tree. */
export async function playHere(run: Run, opening: Opening): Promise<Result> {
  const resumed = await resume(run);
  const isNewTask = opening.task !== undefined && !isSameText(opening.task, resumed?.task);
  return resumed && (resumed.stop.reason !== 'done' || !isNewTask) ? resumed : playDispute(run, opening);
}
