import { groupBy } from '../base/async.js';
import type { Problem } from '../base/messages.js';
import { BACKLOG, CONFIG, folderOf, inDispute, isCode, isRecord } from '../base/paths.js';
import { isTurnedOn } from '../git/config.js';
import { isAncestor, isShallow, parentOf, tooShallow } from '../git/refs.js';
import { type Edit, editsOfMerge, type IsGated } from '../git/remerge.js';
import { type Commit, findCommit, git, type Repo, readCommit, records } from '../git/repo.js';
import { entryAt, isTree, listChanges } from '../git/trees.js';
import { addedTurns, judge } from '../protocol/judge.js';
import { ledgerOf } from '../protocol/ledger.js';
import { decideOutcome, findLapseAfter, type Outcome } from '../protocol/next.js';
import { type Actor, participantNamed } from '../protocol/roles.js';
import { appendOnly, listCaseTwins } from '../protocol/rules/paths.js';
import { findRequiredSigner, type Keys } from '../protocol/rules/signature.js';
import { parseSeal } from '../protocol/seal.js';
import type { Step } from '../protocol/state.js';
import { namedBy } from '../schema/backlog-item.js';
import type { Participant, Turn } from '../schema/types.js';
import { backlogAt, openedBacklog } from './backlog.js';
import { isCondensed } from './records.js';
import { isReworked } from './same-change.js';
import { readTurnEntry, standingOfFolder, stateAt } from './state.js';

/** A commit, or one that is about to be made and has no message yet. */
export interface Candidate {
  /** Absent before the commit is made. */
  id?: string;
  tree: string;
  parents: string[];
  message?: string;
}

type StepOptions = Pick<Step, 'review' | 'keys' | 'condensed'>;

async function addSignature(repo: Repo, id: string, step: Step): Promise<void> {
  if (step.merge && step.changes.some(({ path }) => path === CONFIG)) {
    step.configMerged = !editsOfMerge(repo, await readCommit(repo, id)).some(({ path }) => path === CONFIG);
  }
  const signer = findRequiredSigner(step);
  if (!signer) return;
  // Loaded late, so that a hook in a repository without keys does not pay for it.
  const { checkSignature } = await import('./signature.js');
  step.signature = await checkSignature(repo, id, signer.keys);
}

/** Gathers all that `judge` needs. With an actor, the live rules apply too. */
export async function readStep(
  repo: Repo,
  { id, tree, parents, message }: Candidate,
  actor?: Actor,
  options: StepOptions = {},
): Promise<Step> {
  const trees = await Promise.all(parents.map(async (parent) => (await readCommit(repo, parent)).tree));
  const [before, after, changes] = await Promise.all([
    stateAt(repo, trees[0]),
    stateAt(repo, tree),
    listChanges(repo, tree, trees),
  ]);
  const files = addedTurns(changes);
  const entry = files[0] && (await entryAt(repo, tree, files[0]));
  const first = entry ? await readTurnEntry(repo, entry, files[0] as string) : undefined;
  const step: Step = {
    before,
    after,
    changes,
    merge: parents.length > 1,
    added: { files, first },
    message,
    actor,
    ...options,
  };
  const base = first?.turn?.turn === 0 && first.turn.base;
  if (base) step.baseIsAncestor = parents[0] !== undefined && isAncestor(repo, base, parents[0]);
  if (first?.done || changes.some(({ path }) => path === BACKLOG)) {
    step.backlog = { before: (await backlogAt(repo, trees[0])).value ?? [], after: await backlogAt(repo, tree) };
    const [dispute] = before.open;
    // History is searched only while an item with the task's text is unticked.
    if (
      first?.done &&
      dispute &&
      parents[0] &&
      namedBy(step.backlog.after.value ?? [], dispute.turns[0]).some(({ ticked }) => !ticked)
    ) {
      step.backlog.opened = await openedBacklog(repo, parents[0], dispute.name);
    }
  }
  if (actor && before.config?.value && listCaseTwins(changes, before.config.value).length) {
    step.ignoreCase = isTurnedOn(repo, 'core.ignoreCase');
  }
  if (id && !actor?.underRunner && findRequiredSigner(step)) await addSignature(repo, id, step);
  return step;
}

export interface Findings {
  problems: Problem[];
  /** Worth knowing, and no reason to fail. */
  warnings: Omit<Problem, 'rule'>[];
}

async function standingAt(repo: Repo, tree: string | undefined, name: string) {
  const entry = await entryAt(repo, tree, folderOf(name));
  return isTree(entry) ? standingOfFolder(repo, { name, id: entry.id }) : undefined;
}

/** Judges what a commit itself does to the records of disputes that it does not play in. */
async function judgeImports(repo: Repo, commit: Commit, edits: Edit[], playing?: string): Promise<Findings> {
  const ofRecords = edits.filter(({ path }) => isRecord(path) && inDispute(path)?.dispute !== playing);
  const byDispute = groupBy(ofRecords, ({ path }) => inDispute(path)?.dispute as string);
  const found: Findings = { problems: [], warnings: [] };
  for (const [name, own] of byDispute) {
    const before = await standingAt(repo, (await parentOf(repo, commit))?.tree, name);
    const after = await standingAt(repo, commit.tree, name);
    const file = folderOf(name);
    if (!after) {
      found.warnings.push({ message: `not replayable: this commit removes the dispute ${name}`, file });
    } else if (before === 'orphan' || (!before && own.every(({ status }) => status === 'added'))) {
      const fix = 'a squash or a pick keeps the files but not the commits: merge or rebase the branch instead';
      found.warnings.push({ message: `not replayable: this commit imports turns of ${name}`, file, fix });
    } else {
      const fix = 'drop this change; a finished dispute stays as it is, or is removed whole';
      const changes = own.map((edit) => ({ ...edit, regular: true, merged: false }));
      for (const problem of appendOnly(changes)) found.problems.push({ ...problem, fix });
      for (const { path } of own.filter(({ status }) => status === 'added')) {
        found.problems.push({ rule: 'append-only', message: `${name} gains a file after its end`, file: path, fix });
      }
    }
  }
  return found;
}

const NO_KEYS: Keys = { participants: [] };

/**
 * The keys that are trusted before each of `commits`, which come parents first. They are those of `start`, wherever
 * the branch forked, until a change of the config that one of the user's keys signed.
 */
export async function listTrustedKeys(
  repo: Repo,
  commits: Commit[],
  start: Keys = NO_KEYS,
  options: Pick<StepOptions, 'review'> = {},
): Promise<Map<string, Keys>> {
  const [before, after] = [new Map<string, Keys>(), new Map<string, Keys>()];
  const known = new Map(commits.map((commit) => [commit.id, commit]));
  const configIn = async (id: string | undefined) => {
    const commit = id === undefined ? undefined : (known.get(id) ?? (await findCommit(repo, id)));
    return (await entryAt(repo, commit?.tree, CONFIG))?.id;
  };
  const keysAfter = async (commit: Commit, keys: Keys): Promise<Keys> => {
    if ((await configIn(commit.id)) === (await configIn(commit.parents[0]))) return keys;
    const step = await readStep(repo, commit, undefined, { ...options, keys });
    const config = step.after.config?.value;
    if (step.configMerged && keys === start) return after.get(commit.parents[1] ?? '') ?? start;
    const accepted = !keys.user_keys?.length || step.configMerged || step.signature === 'trusted';
    return accepted && config ? config : keys;
  };
  for (const commit of commits) {
    const keys = after.get(commit.parents[0] ?? '') ?? start;
    before.set(commit.id, keys);
    after.set(commit.id, await keysAfter(commit, keys));
  }
  return before;
}

// What a finished dispute approved: its last turn's code, as a change from the commits that it builds on.

/** How a line of replayed commits ended. Only one that goes back to turn 0 can be approved. */
export const judgeLine = (line: Replayed[]): Outcome =>
  decideOutcome(line.at(-1)?.turn, line[0]?.opens === true && line.every(({ problems }) => problems.length === 0));

/** `start` and the commits that these turns merged in, without those that another of them holds. */
export function findBases(repo: Repo, start: string | undefined, turns: Replayed[]): string[] {
  const all = [...new Set([...(start ? [start] : []), ...turns.flatMap(({ commit }) => commit.parents.slice(1))])];
  if (all.length < 2) return all;
  const independent = records(git(repo, ['merge-base', '--independent', ...all]));
  return all.filter((id) => independent.includes(id));
}

/** Each approver's last turn, unless it has lapsed. */
export function listApprovals(line: Replayed[]): Replayed[] {
  const ledger = ledgerOf(
    line.flatMap(({ turn }) => turn ?? []),
    undefined,
  );
  const judging = line.filter(({ turn }) => turn?.verdict);
  const latest = new Map(judging.map((each) => [each.turn?.participant, each]));
  return [...latest.values()].filter(({ turn }) => turn && !findLapseAfter(ledger, undefined, turn));
}

/** The commits from which the approvers saw the change. A merge after an approver's last turn is not among them. */
export function findReviewedBases(repo: Repo, start: string | undefined, line: Replayed[]): string[] {
  const seen = line.slice(0, Math.min(...listApprovals(line).map((each) => line.indexOf(each))));
  const isReview = line[0]?.turn?.author !== undefined;
  // The author of a review may have rebased onto anything, so only the latest merge base counts.
  const rebased = isReview && seen.findLast(({ commit }) => commit.parents.length > 1)?.commit.parents[1];
  return rebased ? [rebased] : findBases(repo, start, seen);
}

/** Those of a review, whose work starts at turn 0's `base`, or else at its parent. */
export const listReviewBases = (repo: Repo, line: Replayed[]): string[] =>
  findReviewedBases(repo, line[0]?.turn?.base ?? line[0]?.commit.parents[0], line);

/** One commit, judged. For a merge, `code`, `config` and `folders` hold only what it adds to its parents. */
export interface Replayed extends Findings {
  commit: Commit;
  /** The dispute that it plays in, or should have. */
  dispute?: string;
  opens: boolean;
  turn?: Turn;
  /** Whether the key that the turn needs has signed it. */
  proven?: boolean;
  /** Who played, if the seal names another than the config's player. */
  substitute?: string;
  code: string[];
  config: boolean;
  folders: string[];
}

export interface ReplayOptions extends Omit<StepOptions, 'condensed'> {
  isGated?: IsGated;
}

function findSubstitute({ message }: Commit, configured: Participant | undefined): string | undefined {
  const { agent, player = '', model } = parseSeal(message);
  if (!agent || !configured) return undefined;
  const isOther = agent !== (configured.agent ?? (configured.acp ? 'acp' : 'command'));
  return isOther || /(^|, )(fallback \d|--use)/.test(player)
    ? [agent, model, player].filter(Boolean).join(', ')
    : undefined;
}

/** Judges one commit as a replay does, not knowing who typed. `review` is for the turns of a review or of a record. */
export async function replay(
  repo: Repo,
  commit: Commit,
  { isGated, ...options }: ReplayOptions = {},
): Promise<Replayed> {
  const condensed = options.review && isCondensed(commit);
  const step = await readStep(repo, commit, undefined, { ...options, condensed });
  if (step.baseIsAncestor === false && isShallow(repo)) throw tooShallow(`the base ${step.added.first?.turn?.base}`);
  const { problems, dispute, turn, proven, config } = judge(step);
  if (turn && isReworked(repo, commit)) {
    const message = `the code of turn ${turn.turn} is not as it was played: a rebase or an amend has changed it`;
    problems.push({ rule: 'trailers', message, fix: 'take the files to a new branch, and run `disput review` there' });
  }
  const edits = step.merge ? editsOfMerge(repo, commit, isGated) : step.changes;
  const paths = edits.map(({ path }) => path);
  const imports = await judgeImports(repo, commit, edits, dispute?.name);
  const unsaid = imports.problems.filter(({ file }) => !problems.some((problem) => problem.file === file));
  const here = <T>(finding: T) => ({ ...finding, commit: commit.id });
  return {
    commit,
    dispute: dispute?.name,
    opens: dispute?.last === -1,
    turn,
    proven,
    substitute: findSubstitute(commit, config && turn && participantNamed(config, turn.participant)),
    problems: [...problems, ...unsaid].map(here),
    warnings: imports.warnings.map(here),
    code: paths.filter(isCode),
    config: paths.includes(CONFIG),
    folders: [...new Set(paths.flatMap((path) => inDispute(path)?.dispute ?? []))],
  };
}

/** A dispute's commits up to `last`, oldest first: from turn 0, or from the commit that left it open without one. */
export async function replayBack(repo: Repo, last: Commit, options?: ReplayOptions): Promise<Replayed[]> {
  const replayed: Replayed[] = [];
  for (let commit: Commit | undefined = last; commit; ) {
    const parent = await parentOf(repo, commit);
    const each = await replay(repo, commit, options);
    replayed.push(each);
    commit = each.dispute === undefined || each.opens ? undefined : parent;
  }
  return replayed.reverse();
}
