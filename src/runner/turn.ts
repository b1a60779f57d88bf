// One turn in the branch's own work tree: an agent produces a draft, it or the runner commits that, the audit judges the
// commit, and the runner seals it.

import { Usage } from '../agents/usage.js';
import { Failure } from '../base/errors.js';
import { makeBrief } from '../brief/facts.js';
import { hasMoved } from '../git/has-moved.js';
import type { Commit } from '../git/objects.js';
import { roleOf } from '../protocol/roles.js';
import type { Trial } from '../protocol/rules/trials.js';
import type { BranchState, DueTurn } from '../record/branch-state.js';
import { branchStateAt, requireDueTurn } from '../record/branch-state.js';
import { stateAt } from '../record/state.js';
import type { Participant, Turn } from '../schema/types.js';
import { workTreeEnv } from '../seat/environment.js';
import type { Production } from './attempts/produce.js';
import { produce } from './attempts/produce.js';
import type { JudgedCommit } from './audit/commits.js';
import { commitIfFit } from './audit/draft.js';
import { audit } from './audit/index.js';
import type { Snapshot } from './audit/inspect.js';
import { listPartialWork } from './audit/leftovers.js';
import { subjectOfTurn } from './checks/checks.js';
import { noteIgnored, recallIgnored } from './checks/ignored.js';
import { commitDraft } from './commit/commit-draft.js';
import { assertHooksUsable, serveProjectHooks, takeBackUnverified } from './commit/project-hooks.js';
import type { SealFacts } from './commit/seal.js';
import { forgetPlay, rememberPlay, sealTurn } from './commit/seal.js';
import { setAsideUnseenDraft } from './commit/unseen-turns.js';
import { askInsteadOfEnding, isOvertakenByDecision } from './queued-decisions.js';
import type { Run } from './run.js';
import { witnessed } from './store/resume.js';
import { takeUpNext } from './store/take-up.js';
import type { TurnInPlay } from './store/turn-in-play.js';
import { dropTurnInPlay, saveTurnInPlay } from './store/turn-in-play.js';

/** What lasts from turn to turn of a dispute. */
export interface Stage {
  run: Run;
  /** The turn in play, which `acceptTurn` moves on. */
  inPlay: TurnInPlay;
  snapshot: Snapshot;
  /** Variables for an agent besides its identity. */
  env: NodeJS.ProcessEnv;
  /** Gathers what the dispute spends. */
  usage: Usage;
}

/** From here on, an audit is due. */
export function enter({ run, snapshot }: Stage, inPlay: TurnInPlay, name: 'producing' | 'committing'): void {
  run.lock.claim(inPlay.branch);
  saveTurnInPlay(run.repo, inPlay, { state: { name, watch: { run: run.id, refs: snapshot.refs } } });
}

/** While `body` runs, the runner answers the hooks of this turn. */
export const serveTurn = <T>({ run, env }: Stage, due: DueTurn, body: () => Promise<T>): Promise<T> =>
  serveProjectHooks(run, due, env, () => run.checks.serve(subjectOfTurn(run.repo, due), body));

export async function commitAndAudit(stage: Stage, due: DueTurn): Promise<{ taken?: JudgedCommit; refusal?: string }> {
  const { run, inPlay, snapshot } = stage;
  enter(stage, inPlay, 'committing');
  const refusal = await commitIfFit(run, inPlay, () => commitDraft(run, due, due.player as Participant, inPlay));
  return { taken: await audit(run, inPlay, snapshot), refusal };
}

/** Goes on from a commit that the runner itself has put on the branch. Gives the state there, or nothing after DONE. */
export async function moveOn(stage: Stage, head: Commit): Promise<BranchState | undefined> {
  const { run, inPlay, snapshot } = stage;
  const state = await stateAt(run.repo, head.tree);
  const now = state.open[0] && branchStateAt(run.repo, { branch: inPlay.branch, head, state, dispute: state.open[0] });
  // Only this ref has moved since the last audit, so the next one still sees whatever else has.
  snapshot.refs = { ...snapshot.refs, values: { ...snapshot.refs.values, [inPlay.branch]: head.id } };
  if (now && now.problems.length === 0) stage.inPlay = takeUpNext(run, requireDueTurn(now), inPlay);
  else dropTurnInPlay(run.repo);
  return now;
}

/** The user has queued a decision, so a turn that says DONE is committed again, to say USER. */
async function holdForUser(stage: Stage, due: DueTurn, played: JudgedCommit): Promise<JudgedCommit> {
  const { run, inPlay } = stage;
  if (!isOvertakenByDecision(run.repo, played)) return played;
  askInsteadOfEnding(run, inPlay, played);
  const { taken, refusal } = await serveTurn(stage, due, () => commitAndAudit(stage, due));
  if (!taken)
    throw new Failure(`turn ${due.number} could not be committed again, to wait for your queued decision`, refusal);
  return taken;
}

/** Seals an audited turn and tells of it. Gives the state after it, or nothing after DONE. */
export async function acceptTurn(
  stage: Stage,
  due: DueTurn,
  audited: JudgedCommit,
  play: SealFacts,
  { round }: { round?: true } = {},
): Promise<BranchState | undefined> {
  const { run } = stage;
  const { commit, judgement } = await holdForUser(stage, due, audited);
  const sealed = await sealTurn(run, { ...play, branch: stage.inPlay.branch, commit });
  run.emit({
    type: 'turn-accepted',
    turn: judgement.turn as Turn,
    commit: sealed.id,
    seconds: play.seconds,
    usage: play.usage,
    round,
  });
  return moveOn(stage, sealed);
}

export async function playTurn(stage: Stage, due: DueTurn): Promise<BranchState | undefined> {
  const { run, inPlay, snapshot } = stage;
  const { repo } = run;
  const [player, usage, began] = [due.player as Participant, new Usage(), performance.now()];
  const play = () => ({ player, usage, seconds: Math.round((performance.now() - began) / 1000) });
  const tryProof = (trial: Trial) => run.checks.tryProof(subjectOfTurn(repo, due), trial);

  setAsideUnseenDraft(run, due, player);
  const production: Production<JudgedCommit> = {
    run,
    due,
    player,
    usage,
    env: { ...stage.env, ...workTreeEnv(repo) },
    feedback: inPlay.feedback,
    onFeedback: (feedback) => saveTurnInPlay(repo, inPlay, { feedback }),
    brief: (briefing) => makeBrief(repo, due, { ...briefing, tryProof, ignored: recallIgnored(repo, due) }),
    isFinished: () => hasMoved(repo, inPlay.branch, inPlay.head),
    watch(agent) {
      forgetPlay(repo);
      enter(stage, inPlay, 'producing');
      return witnessed(run, inPlay, agent);
    },
    async take(whole) {
      rememberPlay(repo, inPlay.head, play());
      const committed = await audit(run, inPlay, snapshot);
      if (committed && !takeBackUnverified(run, inPlay, committed.commit)) return { taken: committed };
      const result = (whole || committed) && !run.signal.aborted ? await commitAndAudit(stage, due) : {};
      if (result.taken) return result;
      saveTurnInPlay(repo, inPlay, { state: { name: 'waiting' }, partial: listPartialWork(repo, inPlay) });
      assertHooksUsable(run);
      return result;
    },
  };
  const played = await serveTurn(stage, due, () => produce(production)).finally(() => stage.usage.add(usage));
  if (roleOf(due.config, player.name)?.writes) noteIgnored(repo, due, inPlay.ignored);
  return acceptTurn(stage, due, played, play());
}
