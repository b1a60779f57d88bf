// A completed tree becomes one commit: the project's hooks, the rules, the checks and proofs, the seal and the signature.

import fs from 'node:fs';
import path from 'node:path';
import type { Usage } from '../agents/adapter.js';
import { remove, statOrNothing } from '../base/files.js';
import { Failure, listOf, mask, type Problem, Refusal, shellQuote, shortId } from '../base/messages.js';
import { killPoint } from '../base/process.js';
import { signsCommits } from '../git/commit.js';
import { currentBranch, isAncestor, shortName } from '../git/refs.js';
import { type Commit, findCommit, git, openRepo, type Repo, readCommit, tryGit } from '../git/repo.js';
import { alignSubmodules } from '../git/submodules.js';
import { listChanges, withOwnIndex } from '../git/trees.js';
import { findStaleLocks, headBranch, listWorktrees, stageFiles } from '../git/work-tree.js';
import { findLeaks } from '../hooks/refuse.js';
import { type Judgement, judge } from '../protocol/judge.js';
import { type Actor, actorOf } from '../protocol/roles.js';
import { type Seal, sealMessage, trailerLines } from '../protocol/seal.js';
import { isUsers, type State } from '../protocol/state.js';
import { unguarded, WITHOUT_HOOKS } from '../record/layout.js';
import { type Candidate, readStep } from '../record/replay.js';
import { editTrailer } from '../record/same-change.js';
import { type BranchState, type DueTurn, readBranchState, readStateAtCommit, stateAt } from '../record/state.js';
import type { Participant, Turn } from '../schema/types.js';
import { hasProjectHooks } from '../seat/project-hooks.js';
import { findTampering, type HomeNote } from '../seat/tamper.js';
import { RECORD_PREFIX, type Wording, wordMessage } from '../turns/commit-turn.js';
import { writeCommit } from '../turns/signing.js';
import { identityOf } from './attempts/attempt.js';
import { during, interruption, Stop } from './events.js';
import type { Run } from './run.js';
import { changeState } from './state.js';

// Where accepted turns go: a branch, or a review's ref.

export interface Target {
  /** The ref that moves. */
  ref: string;
  /** The branch that the seats show, by its full name. */
  branch: string;
  /** A review's ref is checked out nowhere, and the project's hooks do not run for it. */
  isReview?: boolean;
}

export const branchTarget = (branch: string): Target => ({ ref: branch, branch });

/** Undefined where the commit has no open dispute. */
export const readOpenAt = async (repo: Repo, { branch }: Target, commit: Commit): Promise<BranchState | undefined> =>
  (await stateAt(repo, commit.tree)).open.length ? readStateAtCommit(repo, branch, commit) : undefined;

/** A branch that is not checked out here must exist. */
export const readBranch = async (repo: Repo, branch: string): Promise<BranchState> =>
  branch === currentBranch(repo)
    ? readBranchState(repo)
    : readStateAtCommit(repo, branch, await readCommit(repo, branch));

/** Stages the files that are already as `to` has them, as a config that goes into turn 0 is. Git would not overwrite them. */
async function stageWhatIsThere(place: Repo, from: Commit | undefined, to: Commit): Promise<void> {
  const changes = await listChanges(place, to.tree, from ? [from.tree] : []);
  const isFile = (file: string) => statOrNothing(path.join(place.root, file))?.isDirectory() === false;
  const files = changes.map((change) => change.path).filter(isFile);
  const present = withOwnIndex(place, (env) => {
    stageFiles(place, files, env);
    return git(place, ['write-tree'], { env });
  });
  const differing = new Set((await listChanges(place, to.tree, [present])).map((change) => change.path));
  const same = files.filter((file) => !differing.has(file));
  stageFiles(place, same);
}

/** Moves a branch together with the work tree that has it checked out. No hook runs, since one could come from `to`. */
async function moveCheckout(run: Run, place: Repo, branch: string, from: Commit | undefined, to: Commit) {
  const command =
    !from || to.parents[0] === from.id || isAncestor(place, from.id, to.id)
      ? ['merge', '--ff-only', '--no-autostash', '--no-verify-signatures', '--no-squash', '--no-stat']
      : ['checkout', '-B', shortName(branch)];
  const settings = ['core.quotePath=false', 'submodule.recurse=false', 'maintenance.auto=false'];
  const args = [...WITHOUT_HOOKS, ...settings.flatMap((each) => ['-c', each]), ...command];
  const move = () => {
    const result = tryGit(place, [...args, '-q', '--no-overwrite-ignore', to.id], { env: { LANGUAGE: 'C' } });
    // On a full disk git leaves these half written, and the next run would take them for the person's edits.
    const cut = result.stderr.match(/(?<=^error: unable to write file ).+/gm) ?? [];
    for (const file of cut) remove(path.join(place.root, file));
    if (cut.length) throw new Failure(`git cannot write ${listOf(cut)}`, `free some disk space, then: ${run.again}`);
    return result;
  };
  let result = move();
  if (result.code !== 0 && (await findStaleLocks(place, branch)).length === 0) {
    await stageWhatIsThere(place, from, to);
    result = move();
  }
  if (result.code === 0) return alignSubmodules(place, from?.id);
  const files = result.stderr.match(/(?<=^\t).+/gm);
  const where = place.root === run.repo.root ? '' : ` in ${place.root}`;
  const kept = `the turn is kept, and is not played again: ${run.again}`;
  if (!files)
    throw new Stop('in-the-way', `git cannot move ${shortName(branch)}${where}`, `${result.stderr.trim()}\n${kept}`);
  // With --all it also takes a file that git ignores.
  const stash = ['git', ...(process.cwd() === place.root ? [] : ['-C', place.root]), 'stash', 'push', '--all', '--'];
  const fix = `move it away, or put it aside with: ${[...stash, ...files].map(shellQuote).join(' ')}\n${kept}`;
  throw new Stop('in-the-way', `your uncommitted ${listOf(files)}${where} would be overwritten`, fix);
}

/** Moves the target from one commit to another. An edit of the person's that is in the way stops it. */
export async function moveTarget(run: Run, { ref, isReview }: Target, from: Commit | undefined, to: Commit) {
  const { repo } = run;
  const findFolder = () => listWorktrees(repo).find(({ branch }) => branch === ref)?.folder;
  const folder = !isReview && (headBranch(repo) === ref ? repo.root : findFolder());
  if (folder && fs.existsSync(folder))
    await moveCheckout(run, folder === repo.root ? repo : openRepo(folder), ref, from, to);
  else unguarded(repo, ['update-ref', '--create-reflog', '-m', 'disput: turn', ref, to.id, from?.id ?? '']);
  killPoint('ref-moved');
}

/** Stops the run for broken rules. The runner repairs nothing, so it never undoes what the person did. */
export function stopForBrokenRules({ emit }: Run, participant: string, problems: Problem[], fix: string): Stop {
  emit({ type: 'rule-broken', participant, problems });
  const rules = [...new Set(problems.map(({ rule }) => rule))].join(', ');
  return new Stop('broken', `a rule was broken in ${participant}'s turn (${rules})`, fix);
}

/** Throws if the target has left `head`, or the hooks or git's config have changed at home. */
export async function assertHomeUntouched(run: Run, { ref }: Target, head: Commit, who: string, note?: HomeNote) {
  const { repo } = run;
  const problems = note ? findTampering(repo, note) : [];
  const tip = await findCommit(repo, ref);
  if (tip?.id !== head.id) {
    const message = `${shortName(ref)} was ${tip ? `moved to ${shortId(tip.id)}` : 'deleted'} behind the runner`;
    problems.push({ rule: 'tamper', message, fix: `the last accepted turn is ${shortId(head.id)}` });
  }
  if (problems.length === 0) return;
  changeState(repo, ref, (state) => delete state.home);
  const fix = `nothing was put back: look at it, and undo it unless it was you; then: ${run.again}`;
  throw stopForBrokenRules(run, who, problems, fix);
}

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
  const isEdit = turn.changed && !target.isReview && parents.length === 1;
  const edit = isEdit ? editTrailer(repo, tree, parents[0] as string) : '';
  const sealed = sealMessage(withTrailers(message, turn) + edit, played ? sealOf(played) : {});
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
