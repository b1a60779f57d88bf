import { isDeepStrictEqual } from 'node:util';
import { Option } from 'commander';
import { EXIT, Failure, MAX_BYTES, oneLine, Refusal, shellQuote } from '../../base/messages.js';
import { BACKLOG, CONFIG, turnFile } from '../../base/paths.js';
import { isInFence } from '../../fence/index.js';
import { isAlive } from '../../fence/platform/index.js';
import { shortName } from '../../git/refs.js';
import { type Repo, readCommit } from '../../git/repo.js';
import { editTree } from '../../git/trees.js';
import { uncommitted } from '../../git/work-tree.js';
import { notClosed } from '../../protocol/ledger.js';
import { isPlanAgreed, isPlanning } from '../../protocol/next.js';
import { leavesQuestion } from '../../protocol/queue.js';
import { actorOf } from '../../protocol/roles.js';
import { ASK_THE_USER } from '../../protocol/rules/paths.js';
import { dropQueued, saveQueued } from '../../record/queue.js';
import type { BranchState, Checkout, DueTurn } from '../../record/state.js';
import { branchStateAt, readCheckout, readStateAtCommit, requireBranch, requireDueTurn } from '../../record/state.js';
import { accept, branchTarget, moveTarget, readBranch } from '../../runner/accept.js';
import { checkSwaps } from '../../runner/attempts/fallbacks.js';
import { playDispute, takeBranch } from '../../runner/dispute.js';
import { setPartialWorkAside } from '../../runner/draft.js';
import { decideInReview, findOpenReview } from '../../runner/review/record.js';
import { optionOfReview } from '../../runner/review/work.js';
import { formatRunCommand, withRun } from '../../runner/run.js';
import { assertNoRunner, findRelayOptions, Lock, listRuns, newRunId } from '../../runner/state.js';
import { nextName } from '../../schema/turn.js';
import type { Participant } from '../../schema/types.js';
import { questionOf, threadLines, usersTurn } from '../../turns/skeleton.js';
import { type Decision, decideIn, decideItem, decisionFields, knownParticipant } from '../../turns/users-turn.js';
import { assertUser, command, note, openHome, print, relayed, warn, warnIfUnguarded } from '../command.js';
import { findWorker } from '../review/background.js';
import { callReview } from '../review/call.js';
import { branchOption, chooseTarget, type Naming, type OpenDispute, prOption } from '../review/names.js';
import { withQuestions } from '../review/replies.js';
import { controlled, showOnTerminal } from '../run/controls.js';
import { printResult } from '../run/event-text.js';
import { effortOption, numberFromOne, objectionIds, useOption } from '../run/options.js';
import { play } from './run.js';

const RULINGS = { c: 'closed', u: 'upheld', w: 'waived' } as const;

/** Shows the user what there is to decide, and asks. Objections that `ruled` names are shown only. */
const interview = (branchState: BranchState, ruled: string[]): Promise<Pick<Decision, 'text' | 'rulings'>> =>
  withQuestions(async (askOrEnd) => {
    const ask = async (prompt: string): Promise<string> => {
      const reply = await askOrEnd(prompt);
      if (reply === undefined) throw new Failure('nothing was decided', undefined, EXIT.interrupted);
      return reply;
    };
    const question = questionOf(branchState);
    if (question)
      note(`${branchState.ledger.turns.at(-1)?.question ? 'The question' : 'The dispute stopped'}: ${question}`);
    const contested = notClosed(branchState.ledger);
    for (const objection of contested) note(`\n${threadLines(objection).join('\n')}`);
    const text = await ask('\nYour decision: ');
    if (!text) throw new Failure('nothing was decided', 'type a few words, or give them: disput decide "..."');
    const rulings: Decision['rulings'] = [];
    for (const { id } of contested.filter((objection) => !ruled.includes(objection.id))) {
      let reply: string;
      do reply = (await ask(`${id}: [c]lose, [u]phold, [w]aive, or Enter to leave it as it is: `)).toLowerCase();
      while (!/^(c(lose)?|u(phold)?|w(aive)?)?$/.test(reply));
      if (reply) rulings.push({ id, ruling: RULINGS[reply[0] as keyof typeof RULINGS] });
    }
    return { text, rulings };
  });

// `disput decide --queue`.

/** This work tree's dispute, else that of the one runner that is playing in another. `root` is where a runner plays it. */
async function findPlayed(repo: Repo): Promise<{ branch: string; root?: string }> {
  const { branch, dispute } = await readCheckout(repo);
  const runs = listRuns(repo).filter((run) => isAlive(run) && run.branch.startsWith('refs/heads/'));
  if (dispute && branch) return { branch, root: runs.find((run) => run.branch === branch)?.root };
  if (branch && (await findOpenReview(repo, shortName(branch))))
    throw new Failure(
      'a review takes no queued decision',
      'wait for its result with `disput review`, then: disput decide "..."',
    );
  if (runs.length === 1 && runs[0]?.branch) return { branch: runs[0].branch, root: runs[0].root };
  const fix = runs.length ? `go to one of: ${runs.map(({ root }) => root).join(', ')}` : 'start one: disput run "task"';
  throw new Failure('no dispute is open here', fix);
}

async function queueDecision(repo: Repo, given: string | undefined, next: string | undefined): Promise<void> {
  // An agent can drop its markers, but not the fence's.
  if (isInFence())
    throw new Refusal([
      {
        rule: 'user-only',
        message: 'only the user may queue a decision, and this process runs in the fence',
        fix: ASK_THE_USER,
      },
    ]);
  const text = given?.trim();
  if (!text) throw new Failure('the decision has no text', 'give it: disput decide --queue "what and why"');
  if (Buffer.byteLength(text) > MAX_BYTES / 2) throw new Failure('the decision is over 500 kB', 'shorten it');
  const { branch, root } = await findPlayed(repo);
  const readOpen = async () => readStateAtCommit(repo, branch, await readCommit(repo, branch));
  const { dispute, config, ledger } = requireDueTurn(await readOpen());
  const after = dispute.last;
  const decision = { id: newRunId(), text, after, next: next && knownParticipant(config, next) };
  saveQueued(repo, dispute.name, decision);
  // The runner looks once more after its last turn. A decision that came later is given back.
  if (
    (await readOpen()).dispute?.name !== dispute.name &&
    !listRuns(repo).some((run) => run.branch === branch && isAlive(run))
  ) {
    dropQueued(repo, dispute.name, decision);
    throw new Failure('the dispute has just ended, so the decision is not queued');
  }
  print(
    root
      ? 'queued: it becomes your turn when the current turn or round ends'
      : 'queued: it becomes your turn at the next `disput run`',
  );
  const last = ledger.turns.at(-1);
  if (leavesQuestion(last) && last.turn === after)
    print(`it answers ${last.participant}: ${oneLine(last.question ?? '')}`);
}

interface Options extends Pick<Decision, 'next' | 'merge' | 'item' | 'message' | 'plan'>, Naming {
  run: boolean;
  close?: string[];
  uphold?: string[];
  waive?: string[];
  done?: boolean;
  queue?: boolean;
  verbose?: boolean;
  use?: string[];
  effort?: Participant['effort'];
}

async function askDecision(state: () => BranchState, text: string | undefined, options: Options): Promise<Decision> {
  const { close = [], uphold = [], waive = [], done, next } = options;
  const rulings = [
    ...close.map((id) => ({ id, ruling: 'closed' as const })),
    ...uphold.map((id) => ({ id, ruling: 'upheld' as const })),
    ...waive.map((id) => ({ id, ruling: 'waived' as const })),
  ];
  const decision = { ...options, ...relayed, rulings, next: done ? 'DONE' : next && nextName(next) };
  if (text?.trim()) return { ...decision, text: text.trim() };
  if (!process.stdin.isTTY) throw new Failure('the decision has no text', 'give it: disput decide "what and why"');
  const asked = await interview(state(), [...close, ...uphold, ...waive]);
  return { ...decision, text: asked.text, rulings: [...rulings, ...asked.rulings] };
}

const describeDecided = (dispute: string, next: string): string =>
  next === 'DONE' ? `${dispute} is ended by the user` : `the decision is committed; ${next} is next`;

async function decideReview(
  repo: Repo,
  target: OpenDispute,
  text: string | undefined,
  options: Options,
): Promise<void> {
  const [branch, review] = [target.name, target.review as DueTurn];
  if (options.merge || options.plan)
    throw new Failure(
      'a review takes no --merge and no --plan',
      'merge or rebase as you always do, then: disput review',
    );
  if (findWorker(repo, branch)) throw new Failure('the review is running', 'wait for its result with `disput review`');
  checkSwaps(options, review.config);
  const { next } = await decideInReview(repo, branch, review, await askDecision(() => review, text, options));
  print(next ? `the decision is in the review; ${next} is next` : `${review.dispute.name} is ended by the user`);
  if (!next) return;
  const { use, effort, verbose, run } = options;
  const others = optionOfReview(branch);
  if (run && target.repo) process.exitCode = await callReview(target.repo, { use, effort, verbose });
  else if (run && others?.[0] === '--branch')
    process.exitCode = await callReview(repo, { use, effort, verbose, branch: others[1] });
  else if (others) print(`to go on: disput review ${others.map(shellQuote).join(' ')}`);
  else if (!target.repo) print(`to go on: git switch ${shellQuote(branch)} && disput review`);
}

/** On a branch that no work tree has, as `run --all` leaves them. Nothing that is staged goes into the turn. */
async function decideApart(repo: Repo, name: string, text: string | undefined, options: Options): Promise<void> {
  const target = branchTarget(`refs/heads/${name}`);
  const goThere = `git switch ${shellQuote(name)}`;
  const state = await readBranch(repo, target.ref);
  // Another config could run anything, and a relay has its own way on.
  const isOwn = isDeepStrictEqual(state.config, (await readCheckout(repo)).state.config?.value);
  if (!isOwn || options.merge || state.problems.length || findRelayOptions(repo, target.ref, state.dispute?.name ?? ''))
    throw new Failure(`this decision needs ${name} checked out`, `go there, and decide again: ${goThere}`);
  const { dispute, ledger, config, head, number } = requireDueTurn(state);
  checkSwaps(options, config);
  const decision = await askDecision(() => state, text, options);
  const plan = decision.plan || (isPlanning(ledger) && !isPlanAgreed(ledger, config));
  const fields = decisionFields(dispute, config, { ...decision, plan });
  const files = { [turnFile(dispute.name, number, 'user')]: { bytes: usersTurn(fields, decision.text) } };
  const wording = { summary: `turn ${number} by the user: ${decision.text}`, message: decision.message };
  const proposal = { tree: await editTree(repo, head.tree, files), head, actor: actorOf({}), wording };
  const lock = new Lock(repo, { again: `${goThere} && disput run` });
  process.exitCode = await controlled(options, (controls) =>
    withRun(repo, controls, { lock }, async (run) => {
      await takeBranch(run, target.ref);
      await moveTarget(run, target, head, (await accept(run, target, proposal)).commit);
      print(describeDecided(dispute.name, fields.next));
      if (fields.next === 'DONE') await setPartialWorkAside(run, target);
      if (fields.next === 'DONE' || !options.run) return { exitCode: EXIT.ok, print: () => {} };
      const result = await playDispute(run, target.ref, {});
      return { exitCode: result.stop.exitCode, print: () => printResult(result) };
    }),
  );
}

async function decideBacklogItem(repo: Repo, at: Checkout, text: string | undefined, options: Options): Promise<void> {
  const state = branchStateAt(repo, at);
  const { item, close, uphold, waive, next, done, merge, plan } = options;
  if (item === undefined || close || uphold || waive || next || done || merge || plan) {
    throw new Failure('no dispute is open here', 'only a [USER] item can be decided now: disput decide --item 1 "..."');
  }
  await decideItem(repo, at, await askDecision(() => state, text, options));
  print(`the decision is committed in ${BACKLOG}`);
}

async function decide(text: string | undefined, options: Options): Promise<void> {
  const here = openHome('decide');
  assertUser('decide', ASK_THE_USER);
  if (options.queue) return queueDecision(here, text, options.next);
  const target = options.item === undefined ? await chooseTarget(here, options) : undefined;
  if (target?.review) return decideReview(here, target, text, options);
  if (target && !target.repo) return decideApart(here, target.name, text, options);
  const repo = target?.repo ?? here;
  const at = await readCheckout(repo);
  assertNoRunner(repo);
  const branch = requireBranch(at);
  if (!at.dispute) return decideBacklogItem(repo, at, text, options);
  if (options.use) checkSwaps(options, branchStateAt(repo, at).config);
  const decision = await askDecision(() => branchStateAt(repo, at), text, options);
  const next = await decideIn(repo, at, at.dispute, decision);
  if (next === 'DONE') await setPartialWorkAside({ repo, emit: showOnTerminal({}) }, branchTarget(branch));
  if (uncommitted(repo).unstaged.includes(CONFIG)) warn(`the edit of ${CONFIG} was not staged, so it does not apply`);
  print(describeDecided(at.dispute.name, next));
  const relay = findRelayOptions(repo, branch, at.dispute.name);
  if (relay && next !== 'DONE') print(`${options.run ? 'going on as' : 'to go on'}: ${formatRunCommand(relay)}`);
  else if (relay?.sync) print('to tell the other machines: disput push');
  const { use, effort, verbose } = options;
  if (options.run && next !== 'DONE') process.exitCode = await play(repo, { use, effort, verbose, ...relay });
  else warnIfUnguarded(repo);
}

export const decideCommand = command(
  'decide',
  "commit the user's turn, with whatever is staged, and resume",
  'disput decide "Round half to even"',
  'disput decide --waive O2 "Out of scope"',
  'disput decide --merge main "Bring in the new parser"',
)
  .argument('[text]', 'the decision; on a terminal, asked for if absent')
  .option('--close <id>', 'close an objection (repeatable)', objectionIds)
  .option('--uphold <id>', 'send an objection back to its writer (repeatable)', objectionIds)
  .option('--waive <id>', 'close an objection and retire its proof (repeatable)', objectionIds)
  .option('--next <name>', 'who plays next; by default who asked, else who is due')
  .addOption(new Option('--done', 'end the dispute, unapproved').conflicts('next'))
  .option('--merge <ref>', 'merge <ref> in this turn')
  .option('--item <n>', "tick the backlog's nth pending [USER] item, and write the decision under it", numberFromOne)
  .option('--plan', 'send an agreed plan back, instead of accepting it')
  .addOption(
    new Option(
      '--queue',
      'while a runner plays: have this become your turn when the current turn or round ends',
    ).conflicts(['close', 'uphold', 'waive', 'done', 'merge', 'item', 'plan', 'use', 'message', 'branch', 'pr']),
  )
  .addOption(branchOption('decide the dispute or review of that branch').conflicts('item'))
  .addOption(prOption('decide the review of that pull or merge request').conflicts('item'))
  .option('--no-run', 'commit, and do not resume')
  .addOption(useOption())
  .addOption(effortOption())
  .option('--verbose', "show the agents' output")
  .option('-m, --message <text>', 'the commit message')
  .action(decide);
