// One call of `disput review`: open a review or go on with it, as far as it can go without the author.

import { parseDocument } from 'yaml';
import { ADAPTERS } from '../../agents/index.js';
import { Failure, listOf } from '../../base/messages.js';
import { CONFIG, turnFile } from '../../base/paths.js';
import { killPoint } from '../../base/process.js';
import { findCommit, type Repo, readCommit } from '../../git/repo.js';
import { editTree } from '../../git/trees.js';
import { answersOwed } from '../../protocol/ledger.js';
import { approvers } from '../../protocol/roles.js';
import { passes, proofTrial, type TrialResult } from '../../protocol/rules/trials.js';
import { readNote, TASK_FROM } from '../../record/review-base.js';
import { isUnderConfig } from '../../record/review-config.js';
import { hasSameCode, withRecordOf } from '../../record/same-change.js';
import { type BranchState, type DueTurn, requireDueTurn } from '../../record/state.js';
import type { Answer, Config, Turn } from '../../schema/types.js';
import { usersTurn } from '../../turns/skeleton.js';
import { nameDispute } from '../../turns/users-turn.js';
import { readOpenAt } from '../accept.js';
import { checkSwaps } from '../attempts/fallbacks.js';
import { checkCast, playsHere } from '../attempts/players.js';
import { subjectOfTurn } from '../checks.js';
import { playOn } from '../round.js';
import type { Run } from '../run.js';
import { type Obstacles, playAuthor, type Replies } from './author.js';
import {
  AUTHOR,
  assertSameWork,
  decideInReview,
  findApproval,
  findOpenReview,
  moveReview,
  readReviewAt,
  readReviewBase,
  reviewTarget,
  writeUsersTurn,
} from './record.js';
import { listChangedCode, nothingToReview, reviewRef, type Work } from './work.js';

export interface ReviewRequest extends Replies {
  work: Work;
  /** Where nobody wrote a config: the one that was made, and those of its checks that the base has too. */
  made?: { text: string; checksOfBase: string[] };
  /** For somebody else's work. Only a person turns the sandbox off. */
  untrusted?: { name: string; sandbox: boolean };
  fresh?: boolean;
  byAgent: boolean;
}

export interface ReviewEnd extends Obstacles {
  /** True if the work had its approval before this call. */
  isEarlier?: boolean;
  /** By id, what the proof of each unanswered objection prints on the work as it is now, if it fails. */
  outputs?: Record<string, string>;
}

const NOTHING: Obstacles = { unanswered: [], problems: [] };

/** The task of a review that was given none. */
async function describeWork(repo: Repo, work: Work): Promise<string> {
  const { head, tree, base } = work;
  const files = await listChangedCode(repo, work);
  if (files.length === 0)
    throw nothingToReview(work, 'to review earlier commits, name where they start: disput review --base HEAD~1');
  const last = await readCommit(repo, head);
  const isOneCommit = last.parents[0] === base && (await hasSameCode(repo, last.tree, tree));
  return (isOneCommit && last.message.split('\n', 1)[0]?.trim()) || `Change ${listOf(files)}`;
}

/** Writes turn 0, which no ref holds until the author's first turn is sound. */
async function open({ repo }: Run, { work, made }: ReviewRequest, text: string | undefined): Promise<DueTurn> {
  const described = await describeWork(repo, work);
  const given = text ?? work.task;
  const config = work.config.text ?? made?.text;
  if (config === undefined) {
    throw new Failure(
      'there is no config, and no agent CLI on PATH to make one from',
      `install one of ${Object.values(ADAPTERS)
        .map(({ program }) => program)
        .join(', ')}, or write a config with \`disput init\``,
    );
  }
  const fields = {
    turn: 0,
    next: AUTHOR,
    task: given ?? described,
    author: AUTHOR,
    version: 1 as const,
    [TASK_FROM]: given ? undefined : 'work',
  };
  const files = {
    [CONFIG]: { bytes: config },
    // The name is published as it is, and the work that `described` tells of may never be.
    [turnFile(nameDispute(given ?? 'review'), 0, 'user')]: { bytes: usersTurn(fields, work.description ?? '') },
  };
  const candidate = {
    tree: await editTree(repo, (await readCommit(repo, work.base)).tree, files),
    parents: [work.base],
  };
  return requireDueTurn(await readReviewAt(repo, work.branch, await writeUsersTurn(repo, candidate)));
}

async function assertPanelCanPlay(run: Run, config: Config): Promise<void> {
  checkSwaps(run, config);
  const [byHand] = approvers(config).filter((player) => !playsHere(run, player));
  if (byHand) {
    throw new Failure(
      `${byHand.name} plays by hand, and a review starts all its approvers`,
      `give it an agent in the config, or for this call: --use ${byHand.name}=codex`,
    );
  }
  await checkCast(run, config);
}

/** A check that was only guessed from the project's files, and that the base has and fails too, says nothing of the work. */
function withoutRedChecks({ checks, emit }: Run, { made }: ReviewRequest): ReviewRequest['made'] {
  const red = made?.checksOfBase.filter((check) => checks.failingAtBase.has(check)) ?? [];
  if (!made || red.length === 0) return undefined;
  const document = parseDocument(made.text);
  document.set(
    'checks',
    (document.toJS().checks as string[]).filter((check) => !red.includes(check)),
  );
  for (const check of red)
    emit({ type: 'warning', message: `\`${check}\` fails without your changes too, so this review does not run it` });
  return {
    text: document.toString({ lineWidth: 0 }),
    checksOfBase: made.checksOfBase.filter((check) => !red.includes(check)),
  };
}

/** Only a person changes the config of a review that is open. */
async function takeNewConfig(run: Run, due: DueTurn, { work, made, byAgent }: ReviewRequest): Promise<DueTurn> {
  const config = work.config.text ?? made?.text;
  if (!config || due.next === 'USER' || (await isUnderConfig(run.repo, due.head, work.config))) return due;
  if (byAgent) {
    run.emit({
      type: 'warning',
      message: 'the config has changed, and this review keeps the one that it began with until a person runs it',
    });
    return due;
  }
  const decision = { text: 'The config has changed.', rulings: [], next: AUTHOR };
  return requireDueTurn(await decideInReview(run.repo, work.branch, due, decision, config));
}

const givenTask = ({ ledger }: DueTurn): string | undefined =>
  readNote(ledger.turns, TASK_FROM) ? undefined : ledger.turns[0]?.task;

const startsAlike = async (repo: Repo, due: DueTurn, { base }: Work): Promise<boolean> =>
  (await readReviewBase(repo, due)).base === base;

/** Where this call goes on. An author's turn that no approver has judged yet gives way to the work as it is now. */
async function findStart(run: Run, request: ReviewRequest): Promise<{ due: DueTurn; earlier?: Answer[] }> {
  const { repo } = run;
  const { work, text, fresh } = request;
  const found = fresh ? undefined : await findOpenReview(repo, work.branch);
  if (!found || found.head.id === work.leaves) return { due: await open(run, request, text) };
  if (found.next !== 'USER') await assertSameWork(repo, found, work, request);
  const due = await takeNewConfig(run, found, request);
  const last = due.ledger.turns.at(-1) as Turn;
  if (last.participant !== AUTHOR) return { due };
  if ((await hasSameCode(repo, due.head.tree, work.tree)) && (await startsAlike(repo, due, work))) return { due };
  if (last.turn === 1) return { due: await open(run, request, text ?? givenTask(due)) };
  const before = await readReviewAt(repo, work.branch, await readCommit(repo, `${due.head.id}^`));
  return { due: requireDueTurn(before), earlier: last.answers };
}

function assertKnown({ ledger }: DueTurn, { replies }: Replies): void {
  const unknown = replies.find(({ id }) => id !== 'ALL' && !ledger.objections.some((each) => each.id === id))?.id;
  if (unknown)
    throw new Failure(`this review has no objection ${unknown}`, '`disput review` alone lists those that wait for you');
}

async function playWork(run: Run, request: ReviewRequest): Promise<Obstacles> {
  const { repo } = run;
  const { work } = request;
  const { due, earlier } = await findStart(run, request);
  assertKnown(due, request);
  if (due.next === 'USER') return NOTHING;
  await assertPanelCanPlay(run, due.config);
  const target = reviewTarget(work.branch);
  let state: BranchState | undefined = due;
  if (due.next === AUTHOR) {
    const tip = await findCommit(repo, reviewRef(work.branch));
    const played = await playAuthor(run, due, work, request, earlier);
    const made = 'problems' in played && due.number === 1 && withoutRedChecks(run, request);
    if (made) return playWork(run, { ...request, made });
    if ('problems' in played) return played;
    moveReview(repo, work.branch, played.id, tip?.id);
    killPoint('author-moved');
    if (due.number === 1)
      run.emit({ type: 'dispute-opened', dispute: due.dispute.name, task: due.ledger.turns[0]?.task ?? '' });
    state = await readOpenAt(repo, target, played);
  }
  if (state) state = await readOpenAt(repo, target, await playOn(run, target, requireDueTurn(state)));
  if (state) return NOTHING;
  const isCurrent = (await startsAlike(repo, due, work)) && (await isUnderConfig(repo, due.head, work.config));
  if (due.next === AUTHOR && isCurrent) return NOTHING;
  // A round that was left over may have approved older code, another diff, or under a config that has changed since.
  if (await findApproval(repo, work)) return NOTHING;
  return playWork(run, { ...request, text: givenTask(due), fresh: false, replies: [] });
}

export async function playReview(run: Run, request: ReviewRequest): Promise<ReviewEnd> {
  const isEarlier = !request.fresh && (await findApproval(run.repo, request.work));
  if (isEarlier) return { ...NOTHING, isEarlier: true };
  const obstacles = await playWork(run, request);
  const due = obstacles.problems.length ? undefined : await findOpenReview(run.repo, request.work.branch);
  const outputs: Record<string, string> = {};
  for (const { id } of due ? answersOwed(due.ledger, AUTHOR).filter(({ proof }) => proof) : []) {
    const result = await tryReviewProof(run, due as DueTurn, request.work, id);
    if (!passes(result)) outputs[id] = result.tail;
  }
  return { ...obstacles, outputs };
}

/** Runs one objection's proof on the work as it is now, fenced and in a seat. */
export async function tryReviewProof(run: Run, due: DueTurn, work: Work, id: string): Promise<TrialResult> {
  const objection = due.ledger.objections.find((each) => each.id === id);
  if (!objection?.proof) throw new Failure(objection ? `${id} has no proof` : `this review has no objection ${id}`);
  const tree = await withRecordOf(run.repo, work.tree, due.head.tree);
  const subject = { ...subjectOfTurn(due), participant: AUTHOR, tree };
  return run.checks.tryProof(subject, proofTrial(due.dispute.name, objection, 'later'));
}
