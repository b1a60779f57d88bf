// A completed tree becomes one commit: the project's hooks, the rules, the checks and proofs, the seal and the signature.

import type { Usage } from '../agents/usage.js';
import { killPoint } from '../base/kill-point.js';
import { mask } from '../base/mask.js';
import { Refusal } from '../base/problem.js';
import { shortId } from '../base/text.js';
import { signsCommits } from '../git/make-commit.js';
import type { Commit } from '../git/objects.js';
import { findCommit } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { findLeaks } from '../hooks/secrets.js';
import type { Actor } from '../protocol/actor.js';
import { actorOf } from '../protocol/actor.js';
import type { Judgement } from '../protocol/judge.js';
import { judge } from '../protocol/judge.js';
import { trailerLines } from '../protocol/rules/trailers.js';
import type { Seal } from '../protocol/seal.js';
import { sealMessage } from '../protocol/seal.js';
import type { State } from '../protocol/state.js';
import { isUsers } from '../protocol/step.js';
import type { DueTurn } from '../record/branch-state.js';
import type { Candidate } from '../record/step.js';
import { readStep } from '../record/step.js';
import type { Participant, Turn } from '../schema/types.js';
import { hasProjectHooks } from '../seat/project-hooks.js';
import type { Wording } from '../turns/commit-message.js';
import { RECORD_PREFIX, wordMessage } from '../turns/commit-message.js';
import { writeCommit } from '../turns/signing.js';
import { identityOf } from './attempts/attempt.js';
import { during } from './events.js';
import type { Run } from './run.js';
import { interruption } from './stop.js';
import type { Target } from './target.js';

export interface Proposal {
  tree: string;
  /** The commit that it follows. Absent on an unborn branch. */
  head?: Commit;
  merging?: string[];
  /** Who hands it in. A review's own turns have none. */
  actor?: Actor;
  wording: Pick<Wording, 'summary' | 'prefix' | 'message'>;
  /** Present if the runner saw it played. */
  played?: { player: Participant; usage: Usage; seconds: number };
}

export interface Accepted {
  commit: Commit;
  turn: Turn;
}

/** The participant, as the rules see an agent that the runner has started. */
export const actorFor = (participant: string): Actor => ({
  ...actorOf({ DISPUT_PARTICIPANT: participant }),
  underRunner: true,
});

/** Throws unless the rules accept a candidate as a turn. `before` stands in for the state at its first parent. */
export async function judgeTurn(
  repo: Repo,
  { isReview }: Pick<Target, 'isReview'>,
  candidate: Candidate,
  actor?: Actor,
  before?: State,
): Promise<Judgement & { turn: Turn }> {
  const step = await readStep(repo, candidate, actor, { review: isReview });
  const judgement = judge({ ...step, before: before ?? step.before });
  const { problems, turn } = judgement;
  problems.push(...(await findLeaks(repo, candidate.tree, judgement)));
  if (problems.length || !turn) throw new Refusal(problems);
  return { ...judgement, turn };
}

function sealOf({ player, usage, seconds }: NonNullable<Proposal['played']>): Seal {
  const { inputTokens, outputTokens, usd } = usage;
  return {
    agent: usage.agent ?? player.agent ?? (player.acp ? 'acp' : 'command'),
    player: usage.player,
    earlierUsd: usage.earlier?.usd,
    model: usage.model ?? (usage.agent ? undefined : player.model),
    usage: { inputTokens, outputTokens, usd, seconds },
  };
}

/** The message with these in place of any of disput's trailers, in one paragraph with its other trailers. */
function withTrailers(message: string, turn: Turn): string {
  const text =
    mask(message)
      .replace(/^[ \t]*Disput-[\w-]+[ \t]*:.*\n?/gim, '')
      .trim() || `Turn ${turn.turn}`;
  const endsInTrailers = /\n\n(?:[\w-]+: .*\n?)+$/.test(text);

  return `${text}\n${endsInTrailers ? '' : '\n'}${trailerLines(turn).join('\n')}\n`;
}

/** Writes a judged turn's commit. No ref moves. In a review, only keys of the config sign. */
export async function writeTurn(
  repo: Repo,
  target: Pick<Target, 'isReview'>,
  { tree, parents, message }: Candidate & { message: string },
  { turn, config }: Judgement & { turn: Turn },
  played?: Proposal['played'],
): Promise<Commit> {
  const signs = target.isReview ? isUsers(turn) && turn.turn > 0 && config?.user_keys?.length : signsCommits(repo);
  const sealed = sealMessage(withTrailers(message, turn), played ? sealOf(played) : {});
  const signer = played?.player.key ? played.player : signs ? 'person' : undefined;
  const commit = await writeCommit(repo, { tree, parents, message: sealed }, signer);
  // Only the commit shows whether its signature is one that the config trusts.
  if (config?.user_keys?.length) await judgeTurn(repo, target, commit);
  return commit;
}

/** Gives the commit of a turn that everything accepts. Throws a Refusal, or a Failure with exit code 1, for any other. */
export async function accept(run: Run, target: Target, proposal: Proposal): Promise<Accepted> {
  const { repo } = run;
  const { head, merging = [], actor, wording, played } = proposal;
  const parents = [...(head ? [head.id] : []), ...merging];
  let { tree } = proposal;
  let judgement = await judgeTurn(repo, target, { tree, parents }, actor);
  const { turn, config } = judgement;
  const { participant } = turn;
  let message = withTrailers(
    wordMessage(repo, config, { prefix: RECORD_PREFIX, ...wording, turn: turn.turn, participant }),
    turn,
  );
  if (head && config) {
    const subject = { branch: target.branch, head: head.id, merging, config, participant };
    if (!target.isReview && hasProjectHooks(repo)) {
      const passed = await during(run.emit, { doing: 'commit', participant }, () =>
        run.checks.passHooks({ ...subject, tree }, message, identityOf(run.id, turn)),
      );
      if (passed.tree !== tree) judgement = await judgeTurn(repo, target, { tree: passed.tree, parents }, actor);
      ({ tree, message } = passed);
      killPoint('hooks-passed');
    }
    const { problems } = await run.checks.judge({ ...subject, tree }, judgement.trials);
    if (run.signal.aborted) throw interruption();
    if (problems.length) throw new Refusal(problems);
  }
  killPoint('checks-passed');
  return { commit: await writeTurn(repo, target, { tree, parents, message }, judgement, played), turn: judgement.turn };
}

/** Judges a proposal as the turn that is due in a seat, which in a round need not be the next on the target. */
export const judgeProposal = (repo: Repo, target: Target, due: DueTurn, { tree, merging = [], actor }: Proposal) =>
  judgeTurn(repo, target, { tree, parents: [due.head.id, ...merging] }, actor, due.state);

/**
 * Judges the commits since the user's last turn, which the runner is about to build on. This needs nothing under .git,
 * so it also finds what was done behind the hooks while no runner was watching.
 */
export async function assertSoundUpTo(repo: Repo, head: Commit): Promise<void> {
  for (let commit = head; ; ) {
    // A shallow clone ends here.
    const parents = await Promise.all(commit.parents.map((id) => findCommit(repo, id)));
    if (!parents[0] || parents.includes(undefined)) return;
    const { problems, turn, kind } = judge(await readStep(repo, commit));
    const fix = `it was committed behind the hooks; look at it with \`git show ${shortId(commit.id)}\`\nto play on regardless: disput decide "why"; to end the dispute: disput decide --done "why"`;
    if (problems.length) throw new Refusal(problems.map((problem) => ({ ...problem, commit: commit.id, fix })));
    if (kind !== 'turn' || !turn || isUsers(turn)) return;
    commit = parents[0];
  }
}
