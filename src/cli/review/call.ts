// One call of `disput review`: it starts the review's job or joins the one that is running, and tells the result.

import { Failure, oneLine, shellQuote } from '../../base/messages.js';
import { checkSandbox } from '../../fence/sandbox.js';
import type { Repo } from '../../git/repo.js';
import { actorOf } from '../../protocol/roles.js';
import { findKeptReview } from '../../record/catalog.js';
import type { Base } from '../../record/review-base.js';
import { snapshotWork } from '../../record/review-config.js';
import { hasSameCode } from '../../record/same-change.js';
import type { Listener, Stop } from '../../runner/events.js';
import type { Replies } from '../../runner/review/author.js';
import {
  findApproval,
  findOpenReview,
  isAbandoned,
  listApprovedBases,
  readReviewBase,
} from '../../runner/review/record.js';
import type { ReviewEnd, ReviewRequest } from '../../runner/review/review.js';
import { findOthersWork, findWork, isMerged, optionOfReview, type Work } from '../../runner/review/work.js';
import type { TurnFields } from '../../schema/types.js';
import { questionOf } from '../../turns/skeleton.js';
import { note } from '../command.js';
import { makeReviewConfig } from '../init/config-text.js';
import { openProjectAt, suggestCommands } from '../init/project/index.js';
import { readReport } from '../log/report.js';
import { type Showing, showOnTerminal } from '../run/controls.js';
import { describeEvent } from '../run/event-text.js';
import { findUntoldJob, findWorker, followJob, startJob } from './background.js';
import { type Naming, nameReview } from './names.js';
import { askForReplies } from './replies.js';
import { type CallFacts, listWarnings, readScope } from './scope.js';
import { type ReviewResult, type Telling, tell, tellDraft, tellScope, tellUnfinished, tellWarning } from './text.js';

/** The config for work that has none. It has the base's checks too, so that the work cannot take one away. */
export function makeConfigFor(repo: Repo, work: Work, warn: (text: string) => void): ReviewRequest['made'] {
  if (work.config.from !== 'made') return undefined;
  const checksAt = (tree: string) => suggestCommands(repo.root, openProjectAt(repo, tree)).checks;
  const [checksOfBase, own] = [checksAt(work.base), checksAt(work.tree)];
  for (const check of checksOfBase.filter((each) => !own.includes(each)))
    warn(
      `the base has the check \`${check}\` and the work has not, so it runs; \`disput init\` lets you choose the checks`,
    );
  const text = makeReviewConfig(repo.root, [...new Set([...checksOfBase, ...own])]);
  return text === undefined ? undefined : { text, checksOfBase };
}

export interface ReviewOptions
  extends Pick<Showing, 'use' | 'effort' | 'jobs' | 'verbose'>,
    Partial<Replies>,
    Naming,
    Telling {
  base?: string;
  fresh?: boolean;
  post?: boolean;
  /** False under a person's `--no-sandbox`. */
  sandbox?: boolean;
}

/** The work as it is now. It starts where its review does, unless that is about other work. */
export async function findCurrentWork(repo: Repo, options: ReviewOptions): Promise<Work> {
  const { base, fresh, branch } = options;
  const name = nameReview(repo, options);
  const find = (earlier?: Base) =>
    branch === undefined ? findWork(repo, base, earlier) : findOthersWork(repo, { name, head: branch, base }, earlier);
  const open = await findOpenReview(repo, name);
  if (open && !fresh) {
    const work = await find(await readReviewBase(repo, open));
    if (work.isOthers || !(await isAbandoned(repo, open, work))) return work;
  }
  if (open) return { ...(await find()), leaves: open.head.id };
  const kept = fresh || base !== undefined ? undefined : await findKeptReview(repo, name);
  const [approved] = kept ? await listApprovedBases(repo, kept) : [];
  const work = await find(approved);
  return kept && approved && !(await hasSameCode(repo, kept.head.tree, work.tree)) ? find() : work;
}

/** Says what becomes of the open review. */
async function announce(repo: Repo, { branch, leaves }: Work): Promise<void> {
  const open = await findOpenReview(repo, branch);
  if (!open) return;
  const task = `"${oneLine(open.ledger.turns[0]?.task ?? '')}"`;
  note(
    leaves
      ? `the open review ${task} was about other work, so a new one begins`
      : `going on with the review ${task}; a person begins a new one with --fresh`,
  );
}

/** A person's Ctrl-C stops the review. Whatever else ends this call, such as a CLI's time limit, leaves it running. */
async function follow(repo: Repo, name: string, options: ReviewOptions, warn: (message: string) => void) {
  const stop = () => {
    const worker = findWorker(repo, name);
    if (worker && worker !== process.pid) process.kill(worker, 'SIGINT');
  };
  if (!actorOf(process.env).agent) process.on('SIGINT', stop);
  const show = options.format === 'github' ? () => {} : showOnTerminal({ ...options, namesChecks: true });
  const drafts = new Map<string, TurnFields>();
  const listener: Listener = (event) => {
    const line = describeEvent(event);
    if (line?.warning) return warn(line.text);
    // A turn, or a whole draft, has the objections of its parts.
    if (event.type === 'turn-accepted' || (event.type === 'draft-finished' && !event.part))
      for (const [seat, { participant }] of drafts) if (participant === event.turn.participant) drafts.delete(seat);
    if (event.type === 'draft-finished') {
      drafts.set(`${event.participant} ${event.part}`, event.turn);
      tellDraft(event.turn, options);
    } else show(event);
  };
  const end = await followJob(repo, name, listener).finally(() => process.off('SIGINT', stop));
  return { ...end, drafts: [...drafts.values()] };
}

async function readResult(repo: Repo, { work, text }: ReviewRequest, obstacles: ReviewEnd) {
  const found = await findOpenReview(repo, work.branch);
  // The review that was left stays until the first turn of the new one is sound.
  const open = found?.head.id === work.leaves ? undefined : found;
  const kept = open
    ? await findKeptReview(repo, work.branch)
    : obstacles.problems.length
      ? undefined
      : ((await findApproval(repo, work)) ?? (await findKeptReview(repo, work.branch)));
  const [report] = kept ? await readReport(repo, kept) : [];
  const now = async () => (work.isOthers ? work : { ...work, ...(await snapshotWork(repo, work.base, work.config)) });
  return {
    unanswered: obstacles.unanswered,
    problems: obstacles.problems,
    outputs: obstacles.outputs ?? {},
    report,
    question: open && questionOf(open),
    isOutdated: report?.outcome === 'approved' && !(await findApproval(repo, await now())),
    isEarlier: obstacles.isEarlier ?? false,
    isTextUnused: Boolean(obstacles.isEarlier && text && text !== report?.task?.trim()),
    base: work.base,
    isDetached: work.branch === 'HEAD',
    isMerged: await isMerged(repo, work),
    others: optionOfReview(work.branch)?.map(shellQuote).join(' '),
  };
}

/** Plays the review of `work` as far as it goes without its author. A stop is thrown. */
export async function playCall(repo: Repo, work: Work, options: ReviewOptions): Promise<ReviewResult & CallFacts> {
  const { replies = [], text, fresh, use, effort, jobs, verbose, sandbox = true } = options;
  const untrusted = work.isOthers ? { name: work.branch, sandbox } : undefined;
  if (untrusted?.sandbox) checkSandbox();
  const scope = await readScope(repo, work);
  tellScope(scope, options);
  const warnings: string[] = [];
  const warn = (message: string) => {
    if (warnings.includes(message)) return;
    warnings.push(message);
    tellWarning(message, options);
  };
  for (const message of await listWarnings(repo, work)) warn(message);
  const made = makeConfigFor(repo, work, warn);

  async function play(request: ReviewRequest): Promise<ReviewResult & CallFacts> {
    // The same call again must not answer what the approvers have said since, and nobody has read.
    const isRepeated =
      !findWorker(repo, work.branch) &&
      JSON.stringify(findUntoldJob(repo, work.branch)?.request) === JSON.stringify(request);
    if (!request.fresh && !isRepeated && options.format !== 'github') await announce(repo, work);
    const isOwn = !isRepeated && (await startJob(repo, { request, use, effort, jobs, verbose }));
    if (!isOwn && !isRepeated) note(`joining the review that is running (process ${findWorker(repo, work.branch)})`);
    const { obstacles, stop, drafts } = await follow(repo, work.branch, options, warn);
    if (!obstacles && isRepeated) return play(request);
    const result = {
      ...(await readResult(repo, request, obstacles ?? { unanswered: [], problems: [] })),
      scope,
      warnings,
    };
    if (!obstacles) {
      tellUnfinished(result, drafts, options);
      const { message, fix, exitCode } = stop as Stop;
      throw new Failure(message, fix, exitCode);
    }
    // The job that was joined has approved other work.
    const isOther = !isOwn && result.report?.outcome === 'approved' && !(await findApproval(repo, work));
    return isOther ? play({ ...request, replies: [], fresh: false }) : result;
  }
  return play({ work, made, untrusted, replies, text, fresh, byAgent: actorOf(process.env).agent });
}

/** Gives the exit code. */
export async function callReview(repo: Repo, options: ReviewOptions): Promise<number> {
  const work = await findCurrentWork(repo, options);
  const result = await playCall(repo, work, options);
  const isPersons = process.stdin.isTTY && !actorOf(process.env).agent && !work.isOthers;
  const canAsk = isPersons && !options.json && (options.format ?? 'text') === 'text';
  const missing = (result.report?.objections ?? []).filter(({ id }) => result.unanswered.includes(id));
  const replies = canAsk && missing.length > 0 && (await askForReplies(missing));
  if (!replies) return tell(result, options);
  return callReview(repo, { ...options, replies: [...(options.replies ?? []), ...replies] });
}
