import type { Problem } from '../base/problem.js';
import { readObject } from '../git/batch.js';
import { type Commit, findCommit, readCommit } from '../git/objects.js';
import { hiddenBy, isAncestor, shortName } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { findHolders, firstParents, upstreamOf } from '../git/tracking.js';
import { type Actor, actorOf, boundAsAgent } from '../protocol/actor.js';
import { ownTurnOnly } from '../protocol/rules/own-turn.js';
import { type Move, rewrite } from '../protocol/rules/rewrite.js';
import { rescue } from '../record/rescue.js';
import { dropCache, markedStateAt, readCache, writeCache } from './cache.js';
import { reclaimHooks } from './install/project-hooks.js';
import { judgeNewCommits } from './new-commits.js';
import { recovery } from './recovery.js';
import { refuse, say } from './refuse.js';
import { isBeingRenamed, noteOldName, oldNameOf, undoRename } from './rename.js';
import { branchOfSeat, heldByRunner } from './runner.js';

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
