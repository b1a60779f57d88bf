import fs from 'node:fs';
import path from 'node:path';
import { type Problem, shellQuote, shortId } from '../base/messages.js';
import { readObject } from '../git/batch.js';
import { findHolders, firstParentOf, firstParents, hiddenBy, isAncestor, shortName, upstreamOf } from '../git/refs.js';
import { type Commit, findCommit, type Repo, readCommit, tryGit } from '../git/repo.js';
import { listChanges } from '../git/trees.js';
import { differsFromIndex, isCommitting, operationOf, uncommitted, workedOn } from '../git/work-tree.js';
import type { Judgement } from '../protocol/judge.js';
import { type Actor, actorOf, boundAsAgent } from '../protocol/roles.js';
import { type Move, ownTurnOnly, rewrite } from '../protocol/rules/rewrite.js';
import { untried } from '../protocol/rules/trials.js';
import { rescue, unguarded } from '../record/layout.js';
import { stateAt } from '../record/state.js';
import { dropCache, markedStateAt, readCache, writeCache } from './cache.js';
import { hasVerdict, judgeHere, whoIsNext } from './commit.js';
import { reclaimHooks } from './install/project-hooks.js';
import { branchOfSeat, heldByRunner, refuse, say } from './refuse.js';

// `git branch -m` sets the old name's reflog aside, deletes the old name, then any branch that has the new one, and
// writes the new name without a hook. When a hook refuses either deletion, git dies and puts nothing back.

const reflogOf = ({ commonDir }: Repo, ref: string) => path.join(commonDir, 'logs', ref);
const ASIDE = 'refs/.tmp-renamed-log';

/** A branch without a reflog gives no such sign. */
const isBeingRenamed = (repo: Repo, ref: string): boolean =>
  fs.existsSync(reflogOf(repo, ASIDE)) && !fs.existsSync(reflogOf(repo, ref));

/** Gives a branch that is being renamed its old name and its reflog back. */
function undoRename(repo: Repo, ref: string, id: string): void {
  // Asked first, since writing the branch starts a new reflog.
  const hasReflog = isBeingRenamed(repo, ref);
  if (tryGit(repo, ['show-ref', '--verify', '-q', ref]).code !== 0) unguarded(repo, ['update-ref', ref, id]);
  if (!hasReflog) return;
  fs.mkdirSync(path.dirname(reflogOf(repo, ref)), { recursive: true });
  fs.renameSync(reflogOf(repo, ASIDE), reflogOf(repo, ref));
}

// A rename reaches the hook as two deletions by one git process: the old name with its id, then the new name without.

interface Renamed {
  ref: string;
  id: string;
}

/** Far longer than the time between the two, and too short for a process id to come round again. */
const FRESH_MS = 60_000;

const noteOldName = (repo: Repo, gitPid: string, { ref, id }: Renamed): void =>
  writeCache(repo, 'renamed', [gitPid, Date.now(), id, ref].join(' '));

/** The branch that this git process has deleted, or is deleting, by its id. */
function oldNameOf(repo: Repo, gitPid: string): Renamed | undefined {
  const [pid, time, id = '', ref] = readCache(repo, 'renamed')?.split(' ') ?? [];
  return ref && pid === gitPid && Date.now() - Number(time) < FRESH_MS ? { ref, id } : undefined;
}

/** The command that undoes what git did before `branch` was refused the commit `target`, if it did anything. */
export async function recovery(repo: Repo, branch: string, target: string): Promise<string | undefined> {
  const [head, to] = await Promise.all([findCommit(repo, 'HEAD'), findCommit(repo, target)]);
  if (!head || !to || repo.root === repo.gitDir) return undefined;
  // A rebase hands its branch the detached HEAD, and the others add a commit to HEAD. Any other update is not theirs.
  const operation = to.id === head.id || to.parents[0] === head.id ? operationOf(repo) : undefined;
  // This kind writes down its branch, and what an abort needs, only when a patch fails.
  if (operation?.name === 'rebase --apply') return `git am --quit && git checkout ${shellQuote(shortName(branch))}`;
  if (operation && workedOn(repo) === branch) {
    // Aborting a series goes back to where it began, which is a rewrite once one of its commits is on the branch.
    const moved = operation.began !== undefined && operation.began !== head.id;
    return moved ? `git ${operation.name} --quit && git reset --merge` : `git ${operation.name} --abort`;
  }
  if (isCommitting()) return undefined;
  // reset, checkout -B and a fast-forward write the index, and often the files, before they move the branch.
  const paths = new Set((await listChanges(repo, to.tree, [head.tree])).map(({ path }) => path));
  const touches = (others: string[]) => others.some((path) => paths.has(path));
  const staged = differsFromIndex(repo, to.id);
  if (paths.size === 0 || touches(staged)) return undefined;
  const { unstaged, untracked } = uncommitted(repo);
  if (touches([...unstaged, ...untracked])) return 'git reset';
  // `reset --merge` would drop what was staged before, which git has carried along.
  return staged.length ? `git read-tree -mu ${shortId(to.id)} HEAD` : 'git reset --merge';
}

// The commits that a ref update brings onto a branch.

const PLAIN_COMMIT = 'commit the turn with a plain `git commit`, without --no-verify';

const isOpenAt = async (repo: Repo, commit: Commit | undefined) => (await stateAt(repo, commit?.tree)).open.length > 0;

/** Those at the end of `ids` in which a dispute is open. */
async function openTail(repo: Repo, ids: string[]): Promise<Set<string>> {
  const tail = new Set<string>();
  for (const id of ids.toReversed()) {
    if (!(await isOpenAt(repo, await readCommit(repo, id)))) break;
    tail.add(id);
  }
  return tail;
}

/** Those of `ids` that were not fetched. An agent can write a remote-tracking ref, so in a dispute none counts for it. */
async function madeHere(repo: Repo, { ref, open, byAgent }: Move, ids: string[], known: string[]) {
  const [oldest = '', newest = ''] = [ids[0], ids.at(-1)];
  if (byAgent && (open || (await isOpenAt(repo, await firstParentOf(repo, oldest))))) return new Set(ids);
  const upstream = byAgent ? undefined : upstreamOf(repo, ref);
  return new Set(await firstParents(repo, newest, [...known, '--remotes', ...(upstream ? [upstream] : [])]));
}

/** A commit made here is its actor's, and must have passed its trials. A fetched one is only replayed. */
async function judgeNewCommit(repo: Repo, id: string, actor: Actor | undefined): Promise<Judgement | undefined> {
  const commit = await readCommit(repo, id);
  if (!actor && !(await firstParentOf(repo, id))) return undefined;
  const judgement = await judgeHere(repo, commit, actor);
  if (actor && !hasVerdict(repo, commit)) {
    judgement.problems.push(...untried(judgement.trials, 'never ran on this turn', PLAIN_COMMIT));
  }
  return judgement;
}

/** Judges them oldest first, and gives all that is wrong with the first that fails. */
async function judgeNewCommits(repo: Repo, move: Move, from: Commit | undefined, to: Commit, actor: Actor) {
  const { open, byAgent } = move;
  const leavesOpen = (await markedStateAt(repo, to.tree)).open.length > 0;
  // On an idle branch a person keeps all of git: only a dispute that they leave open has to be in order.
  const free = !open && !byAgent;
  if (free && !leavesOpen) return [];
  const known = [...(from ? [from.id] : []), ...(from && !free ? [] : ['--branches'])];
  const ids = await firstParents(repo, to.id, known);
  if (ids[0] === undefined) return [];
  const [tail, own] = await Promise.all([openTail(repo, ids), madeHere(repo, move, ids, known)]);
  // A person can check out a fetched branch whatever it holds, or nobody could end a broken dispute.
  const isJudged = (id: string) =>
    open || (byAgent && own.has(id)) || (tail.has(id) && (own.has(id) || from || byAgent));
  let last: Judgement | undefined;
  for (const id of ids.filter(isJudged)) {
    last = await judgeNewCommit(repo, id, own.has(id) ? actor : undefined);
    const commit = ids.length > 1 ? id : undefined;
    if (last?.problems.length) return last.problems.map((problem): Problem => ({ ...problem, commit }));
  }
  if (byAgent && from && own.has(to.id) && (await firstParentOf(repo, ids[0]))?.id !== from.id) {
    // The old tip came in as the side of a merge, whose first parent says nothing of what the branch loses.
    const { problems } = await judgeHere(repo, { tree: to.tree, parents: [from.id] }, actor);
    if (problems.length) return problems;
  }
  if (last?.turn) say(whoIsNext(last.turn));
  return [];
}

interface Transaction {
  repo: Repo;
  actor: Actor;
  /** In a seat, the dispute's branch. */
  playing?: string;
  /** Every ref that it updates. */
  refs: Set<string>;
  gitPid: string;
}

const TAKE_UPSTREAM = 'or take the upstream, which keeps your turns under a rescue ref: git reset --hard @{upstream}';

const isZero = (id: string) => /^0+$/.test(id);

/** Whether the rules for agents hold at a commit, and its open dispute. */
async function standingAt({ repo, actor, playing }: Transaction, commit: Commit | undefined) {
  const { open, config } = await markedStateAt(repo, commit?.tree);
  return { open: open[0]?.name, byAgent: boundAsAgent(actor, open.length === 0 && !playing, config?.value) };
}

async function judgeOtherRef(transaction: Transaction, ref: string, value: string): Promise<Problem[]> {
  const { repo } = transaction;
  const current = (await readObject(repo, ref))?.id;
  if (current ? current === value : isZero(value)) return [];
  const { byAgent } = await standingAt(transaction, await findCommit(repo, 'HEAD'));
  const kind = !current ? 'create' : isZero(value) ? 'delete' : 'rewind';
  const hides = byAgent && kind === 'create' && ref.startsWith('refs/tags/') ? hiddenBy(repo, ref) : undefined;
  return [...rewrite({ ref, byAgent, kind, hides })];
}

/** An open dispute moves forward only along first parents: a merge that takes it as a side is a rewrite. */
async function goesForward(repo: Repo, from: Commit, to: Commit, open: boolean): Promise<boolean> {
  if (to.parents[0] === from.id) return true;
  if (!open) return isAncestor(repo, from.id, to.id);
  const [oldest] = await firstParents(repo, to.id, [from.id]);
  return oldest !== undefined && (await findCommit(repo, oldest))?.parents[0] === from.id;
}

/** Whether a ref that this transaction leaves alone holds a commit: along its first parents, if a dispute is open there. */
async function isHeldElsewhere({ repo, refs }: Transaction, commit: Commit, { byAgent, open }: Move): Promise<boolean> {
  const holders = findHolders(repo, commit.id, byAgent ? ['refs/heads'] : ['refs/heads', 'refs/remotes']);
  for (const holder of holders.filter((each) => !refs.has(each))) {
    const tip = await readCommit(repo, holder);
    if (!open || tip.id === commit.id || (await goesForward(repo, commit, tip, true))) return true;
  }
  return false;
}

async function judgeBranch(transaction: Transaction, ref: string, old: string, value: string): Promise<Problem[]> {
  const { repo, actor, playing, refs, gitPid } = transaction;
  // The old id that git gives is zero for `branch -f`, `checkout -B`, `update-ref` and `branch -D`.
  const from = await findCommit(repo, ref);
  const to = isZero(value) ? undefined : await findCommit(repo, value.replace(/^ref:/, ''));
  if (from?.id === to?.id) return [];
  // Git deletes a branch's old name first, so a rename that is refused must be noted to be undone.
  if (from && !to && !isZero(old)) noteOldName(repo, gitPid, { ref, id: from.id });
  const held = [...heldByRunner(repo, ref)];
  if (held.length) return held;
  const { open, byAgent } = await standingAt(transaction, from ?? (await findCommit(repo, 'HEAD')));
  const move: Move = { ref, byAgent, kind: 'create', open: from && open };
  if (from && !to) {
    const renamed = isZero(old) ? oldNameOf(repo, gitPid) : undefined;
    // No hook will see the new name take its commit. This may also be a mere deletion, so it must pass as both.
    if (renamed && !refs.has(renamed.ref) && (open || byAgent)) {
      const asMove = await judgeBranch(transaction, ref, old, renamed.id);
      if (asMove.length) return asMove;
      move.successor = shortName(renamed.ref);
    }
    move.kind = 'delete';
    const livesOn = !byAgent && !isZero(old) && isBeingRenamed(repo, ref);
    move.heldElsewhere = livesOn || (await isHeldElsewhere(transaction, from, move));
  } else if (from && to) {
    move.kind = (await goesForward(repo, from, to, open !== undefined)) ? 'forward' : 'rewind';
  }
  const upstream = from && open && move.kind === 'rewind' ? upstreamOf(repo, ref) : undefined;
  move.toUpstream = upstream !== undefined && upstream === to?.id;
  const problems = [...rewrite(move)];
  if (from && upstream && !byAgent && !isAncestor(repo, upstream, from.id)) {
    for (const problem of problems) problem.fix += `\n${TAKE_UPSTREAM}`;
  }
  if (playing && problems.length === 0) problems.push(...ownTurnOnly(move, playing));
  if (problems.length || !to) return problems;
  problems.push(...(await judgeNewCommits(repo, move, from, to, actor)));
  if (problems.length === 0 && from && move.toUpstream) writeCache(repo, `rescue/${to.id}`, `${from.id} ${ref}`);
  return problems;
}

/** Judges the updates of a prepared transaction. Each line is the old id, the new one and the ref. */
export async function referenceTransaction(repo: Repo, lines: string[][], gitPid: string): Promise<void> {
  const refs = new Set(lines.map(([, , ref = '']) => ref));
  const playing = branchOfSeat(repo);
  const actor = { ...actorOf(process.env), underRunner: playing !== undefined };
  const transaction = { repo, actor, playing, refs, gitPid };
  const problems: Problem[] = [];
  let target: { ref: string; value: string } | undefined;
  for (const [old = '', value = '', ref = ''] of lines) {
    const isBranch = ref.startsWith('refs/heads/');
    const own = await (isBranch ? judgeBranch(transaction, ref, old, value) : judgeOtherRef(transaction, ref, value));
    if (own.length && isBranch) target ??= { ref, value };
    problems.push(...own);
  }
  if (problems.length === 0) return;
  // If lefthook has displaced the hooks that judge a commit, the next try finds them back.
  reclaimHooks(repo);
  const renamed = oldNameOf(repo, gitPid);
  if (renamed) undoRename(repo, renamed.ref, renamed.id);
  const refusal = await refuse(repo, problems);
  const way = target && (await recovery(repo, target.ref, target.value));
  if (way) refusal.message += `\ndisput: git has stopped half-way; to recover, run:\n  ${way}`;
  throw refusal;
}

/** Keeps the tip that a reset to the upstream left behind. Reftable lets no hook write a ref until that is committed. */
export function rescueOldTip(repo: Repo, newTip: string): void {
  const [id, ref] = readCache(repo, `rescue/${newTip}`)?.split(' ') ?? [];
  if (id && ref) say(`disput: the old tip is kept as ${rescue(repo, `${shortName(ref)}-reset`, id)}`);
  dropCache(repo, `rescue/${newTip}`);
}
