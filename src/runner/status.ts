import fs from 'node:fs';
import { Failure, freeName, Refusal, shellQuote } from '../base/messages.js';
import { CONFIG, folderOf, HOME, isCode } from '../base/paths.js';
import { isAlive } from '../fence/platform/index.js';
import { defaultBranch, findMergedInto, isAncestor, listRefs, localBranches, shortName } from '../git/refs.js';
import { type Commit, findCommit, type Repo, readCommit, tryGit } from '../git/repo.js';
import { listUncommitted, listWorktrees } from '../git/work-tree.js';
import { hooksFault } from '../hooks/install/install.js';
import { type Ledger, ledgerOf } from '../protocol/ledger.js';
import { listPlayable } from '../protocol/queue.js';
import { playsByHand } from '../protocol/roles.js';
import { savedBacklog } from '../record/backlog.js';
import type { JudgedDispute, KeptDispute } from '../record/catalog.js';
import { findKeptReview, findLatest, judgeKept, listKeptNames } from '../record/catalog.js';
import { listRescued, REFS, readSeatLabel } from '../record/layout.js';
import { howToDrop, listPending, listQueued } from '../record/queue.js';
import { listLanded, missingRecord, namedRecords } from '../record/records.js';
import { hasSameCode } from '../record/same-change.js';
import type { BranchState, Checkout } from '../record/state.js';
import { configAt, foldersAt, readBranchState, readCheckout, stateAt } from '../record/state.js';
import { readWorkFile } from '../record/work-file.js';
import { pendingDecisions, pendingWork } from '../schema/backlog-item.js';
import { planLanding } from '../turns/land-plan.js';
import { questionOf } from '../turns/skeleton.js';
import type { Reason } from './events.js';
import { findRelayOptions, listEndedRuns, listRuns, logFile, type RunRecord, readState } from './state.js';

// What `status` says of the runs in this repository.

const SETTLED: string[] = ['done', 'user', 'by-hand', 'elsewhere'];

/** The command that takes up a run's work, from the work tree that asks. Null if it is done, or if it waits for a person and is no relay. */
async function findResume(repo: Repo, run: RunRecord, reason: Reason | 'killed'): Promise<string | null> {
  const { root, again, branch, dispute = '', findsBranch } = run;
  const enter = (folder: string) => (folder === repo.root ? [] : [`cd ${shellQuote(folder)}`]);
  const tip = branch ? await findCommit(repo, branch) : undefined;
  const isOpen = (await stateAt(repo, tip?.tree)).open[0]?.name === dispute;
  // A bare `disput run` would play the other machines' participants, and push nothing.
  const isUnfinished = !SETTLED.includes(reason) || (reason !== 'done' && findRelayOptions(repo, branch, dispute));
  if (!isUnfinished) return null;
  if (findsBranch && (isOpen || !dispute || reason === 'killed')) return [...enter(root), again].join(' && ');
  if (!isOpen) return null;
  const holder = listWorktrees(repo).find((tree) => tree.branch === branch && fs.existsSync(tree.folder));
  const go = holder ? enter(holder.folder) : [`git switch ${shellQuote(shortName(branch))}`];
  return [...go, again.replace(/ --(all|worktree)\b.*/, '')].join(' && ');
}

async function reportOf(repo: Repo, run: RunRecord, isEnded: boolean) {
  const alive = !isEnded && isAlive(run);
  // Between two items of --all, the stop is only that of the last item.
  const stop = isEnded || (alive && !run.findsBranch) ? run.stop : undefined;
  const reason: Reason | 'killed' | null = stop?.reason ?? (alive ? null : 'killed');
  const seats = Object.values(readState(repo, run.branch).seats).flatMap(({ root, writes }) => (writes ? root : []));
  return {
    alive: reason === null,
    pid: reason === null ? run.pid : null,
    branch: shortName(run.branch),
    worktree: run.root,
    at: stop?.at ?? run.since,
    reason,
    message: stop?.message ?? (alive ? 'playing' : 'killed before it could stop'),
    log: logFile(repo, run.id),
    resume: reason && (await findResume(repo, run, reason)),
    /** Those that hold the partial work of its turn. */
    seats: seats.filter((root) => fs.existsSync(root)),
  };
}

/** What happened while the user was away. `runner` is this work tree's if one is alive or was killed, else the repository's latest. */
async function readRunnerStatus(repo: Repo) {
  const onBranches = (runs: RunRecord[]) => runs.filter(({ branch }) => !branch.startsWith(`${REFS.all}/`));
  const registered = await Promise.all(onBranches(listRuns(repo)).map((run) => reportOf(repo, run, false)));
  const [ended] = onBranches(listEndedRuns(repo)).sort(
    (a, b) => Date.parse(b.stop?.at ?? '') - Date.parse(a.stop?.at ?? ''),
  );
  const all = [...registered, ...(ended ? [await reportOf(repo, ended, true)] : [])].sort(
    (a, b) => Date.parse(b.at) - Date.parse(a.at),
  );
  const own = all.filter((run) => registered.includes(run) && run.worktree === repo.root);
  const runner = own.find(({ alive }) => alive) ?? own[0] ?? all.find(({ alive }) => alive) ?? all[0];
  return {
    runner: runner ?? null,
    otherRunners: registered.filter((other) => other !== runner),
    /** Newest first. */
    rescued: listRescued(repo),
  };
}

function outline({ dispute, outcome }: Pick<JudgedDispute, 'dispute' | 'outcome'>, landed?: Commit) {
  const last = dispute.turns.at(-1);
  return {
    dispute: dispute.name,
    task: dispute.turns[0]?.task ?? null,
    outcome,
    turn: dispute.last,
    next: last?.next ?? null,
    question: (last?.next === 'USER' && last.question) || null,
    landed: landed?.id ?? null,
  };
}

const outlineKept = async (repo: Repo, kept: KeptDispute) => outline(await judgeKept(repo, kept), kept.landed);

const listObjections = ({ objections }: Ledger) =>
  objections.map(({ id, severity, title, detail, by, to, state }) => ({ id, severity, title, detail, by, to, state }));

async function outlineReview(repo: Repo, review: KeptDispute) {
  const judged = await judgeKept(repo, review);
  const config = (await configAt(repo, review.head.tree))?.value;
  const ledger = ledgerOf(judged.dispute.turns, config);
  const summary = outline(judged);
  const question = config && questionOf({ next: summary.next ?? undefined, ledger, config, problems: judged.problems });
  return { ...summary, question: question ?? null, objections: listObjections(ledger) };
}

/** Whether `disput land` would do its work now. */
async function canLand(repo: Repo, branch: string, head: Commit): Promise<boolean> {
  try {
    const { kind } = await planLanding(repo, branch, head);
    // A dispute at the tip of the default branch was merged as it is.
    return kind !== 'dispute' || branch !== defaultBranch(repo);
  } catch (error) {
    if (error instanceof Failure || error instanceof Refusal) return false;
    throw error;
  }
}

const isMergedAsIs = async (repo: Repo, branch: string, head: Commit, review: KeptDispute): Promise<boolean> =>
  (await hasSameCode(repo, head.tree, review.head.tree)) &&
  findMergedInto(repo, branch, head.id) !== undefined &&
  !listUncommitted(repo).some(isCode);

/** What an idle branch has: its latest dispute, played or landed, and its review until that is landed. */
async function readPast(repo: Repo, { branch, head, dispute }: Checkout) {
  if (!head || dispute) return { last: null, review: null, landable: false, missing: undefined };
  const records = listKeptNames(repo, 'records');
  // The search reads the whole history, which a clone that has no record is spared.
  const { latest, missing } = await findLatest(repo, head, records.length > 0);
  const kept = await findKeptReview(repo, branch);
  const last = latest ? await outlineKept(repo, latest) : null;
  // A record outlives a landing that was undone, so the history has to name it too.
  const landings = kept && records.includes(kept.folder.name) ? await listLanded(repo, [head.id]) : [];
  const isLanded = landings.some((landing) => landing.dispute === kept?.folder.name);
  const outlined = kept && !isLanded ? await outlineReview(repo, kept) : null;
  const isMerged = kept && branch && outlined?.outcome === 'approved' && (await isMergedAsIs(repo, branch, head, kept));
  const review = outlined && { ...outlined, merged: Boolean(isMerged) };
  const isApproved = review?.outcome === 'approved' || (last?.outcome === 'approved' && !last.landed);
  return { last, review, landable: isApproved && branch !== undefined && (await canLand(repo, branch, head)), missing };
}

/** The other local branches that have an open dispute, or a finished one that this branch lacks. */
async function otherBranches(repo: Repo, { branch, head }: Checkout) {
  const here = new Set((await foldersAt(repo, head?.tree)).map(({ id }) => id));
  const found = [];
  for (const { ref, id, worktree } of localBranches(repo)) {
    if (ref === branch) continue;
    const tip = await readCommit(repo, id);
    const [open] = (await stateAt(repo, tip.tree)).open;
    const hasOwn =
      (await foldersAt(repo, tip.tree)).some((folder) => !here.has(folder.id)) ||
      (namedRecords(tip.message).length > 0 && !(head && isAncestor(repo, id, head.id)));
    const { latest } = !open && hasOwn ? await findLatest(repo, tip, false) : {};
    const dispute = open ? outline({ dispute: open, outcome: 'open' }) : latest && (await outlineKept(repo, latest));
    if (dispute) found.push({ branch: shortName(ref), worktree, ...dispute });
  }
  return found;
}

/** On the default branch: whether it has work for `disput review`, and a free name for a new branch. */
function readDefaultBranch(repo: Repo, { branch }: Checkout) {
  if (!branch || branch !== defaultBranch(repo)) return null;
  const edits = listUncommitted(repo);
  const unpushed = tryGit(repo, ['rev-list', '-1', '@{upstream}..HEAD', '--', '.', `:!${HOME}`]).stdout.trim();
  const taken = [...listRefs(repo, 'refs/heads').keys()].map((ref) => shortName(ref).split('/')[0]);
  return {
    hasWork: Boolean(unpushed) || edits.some(isCode),
    newBranch: freeName('task', (name) => !taken.includes(name)),
  };
}

export type Status = Awaited<ReturnType<typeof readStatus>>;

/** What `status --json` prints, and what `on_stop` is given. */
export async function readStatus(repo: Repo, known?: BranchState) {
  const checkout = known ?? (await readCheckout(repo));
  const { missing, ...past } = await readPast(repo, checkout);
  // A review and `land` need no config and no hooks.
  const onlyReviews =
    !checkout.dispute &&
    !checkout.state.config &&
    !readWorkFile(repo, CONFIG) &&
    Boolean(past.review ?? past.last?.landed ?? missing);
  const branchState = known ?? (onlyReviews ? undefined : await readBranchState(repo));
  const { branch, dispute, state } = checkout;
  const { ledger = ledgerOf([], undefined), next, player, problems = [] } = branchState ?? {};
  const backlog = await savedBacklog(repo);
  const question = branchState && questionOf(branchState);
  const items = pendingDecisions(backlog).map(({ text }) => text);
  const queued = dispute ? listPending(repo, dispute) : past.last ? listQueued(repo, past.last.dispute) : [];
  const playable = problems.length ? [] : listPlayable(ledger.turns, queued);
  const fault = hooksFault(repo);
  const seat = readSeatLabel(repo)?.participant ?? null;
  const faults = [onlyReviews || seat ? undefined : fault, missing && missingRecord(repo, missing)];
  return {
    state: !dispute ? ('idle' as const) : player && !playsByHand(player) ? ('playing' as const) : ('waiting' as const),
    dispute: dispute?.name ?? null,
    turn: dispute?.last ?? null,
    next: next ?? null,
    objections: listObjections(ledger),
    decisions: [...(question ? [question] : []), ...items],
    queued: queued.map(({ text, next }) => ({ text, next: next ?? null, waits: !dispute || !playable.length })),
    hooks: !fault,
    configured: !onlyReviews,
    sandbox: Boolean(branchState?.config.guardrails.sandbox),
    seat,
    branch: branch ? shortName(branch) : null,
    defaultBranch: dispute ? null : readDefaultBranch(repo, checkout),
    task: ledger.turns[0]?.task ?? null,
    question: question ?? null,
    backlog: { work: pendingWork(backlog).length, decisions: items },
    problems,
    warnings: [
      ...faults.flatMap((each) => (each ? [each.message, each.fix].filter(Boolean).join(': ') : [])),
      ...(past.last && queued.length
        ? [
            `the last dispute ended before your queued decision was played; to drop it: ${howToDrop(repo, past.last.dispute)}`,
          ]
        : []),
      ...state.orphans.map((name) => `${folderOf(name)} has no turn 0, and is ignored`),
    ],
    ...past,
    branches: await otherBranches(repo, checkout),
    ...(await readRunnerStatus(repo)),
  };
}
