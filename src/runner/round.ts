// A writer's turn, or a round of approvers: all play at once, and their drafts are then accepted in order.

import { limitTo } from '../base/async.js';
import { explainError, Failure } from '../base/messages.js';
import { turnFile } from '../base/paths.js';
import type { Briefing } from '../brief/facts.js';
import { type Commit, type Repo, readCommit } from '../git/repo.js';
import { isPlanning, limitReached, listRoundAhead, listRoundSoFar } from '../protocol/next.js';
import { findAsker, isCommittedIn, listPlayable, quoteQueued } from '../protocol/queue.js';
import { actorOf, approvers, participantNamed, roleOf, writers } from '../protocol/roles.js';
import { checkTrials, passes } from '../protocol/rules/trials.js';
import { asksForHelp, isUsers } from '../protocol/state.js';
import { findDiffBase } from '../record/history.js';
import { seatedState } from '../record/layout.js';
import { dropQueued, listPending, listQueued, takeFromQueue } from '../record/queue.js';
import { type BranchState, branchStateAt, type DueTurn, requireDueTurn, stateAt } from '../record/state.js';
import type { Participant } from '../schema/types.js';
import { MessageRefused } from '../seat/project-hooks.js';
import { type HomeNote, noteHome } from '../seat/tamper.js';
import { leaveOutUntouched } from '../seat/trials.js';
import { BY_THE_CONFIG } from '../turns/commit-turn.js';
import { usersTurn } from '../turns/skeleton.js';
import { decisionFields } from '../turns/users-turn.js';
import { type Accepted, accept, assertHomeUntouched, moveTarget, readOpenAt, type Target } from './accept.js';
import { playsHere } from './attempts/players.js';
import { subjectOfTurn } from './checks.js';
import { findKeptDraft, keepDraft, propose, setPartialWorkAside, writeFiles } from './draft.js';
import { isRefusal } from './events.js';
import { Play, type Table } from './play.js';
import { finishAll, moveDraft, nameRepeats, readKeptTurn, readWork } from './reading.js';
import { synchronize } from './relay/sync.js';
import type { Run } from './run.js';
import { changeState, type Draft, forgetTurn, readState } from './state.js';

// The one loop of `run` and `review`.

/** Hands the turn on until the dispute is done, or waits for somebody whom this run does not start. Gives the last commit. */
export async function playOn(run: Run, target: Target, first: DueTurn): Promise<Commit> {
  const { repo } = run;
  let { head } = first;
  // A kill may have come between a turn's commit and the note of it.
  for (const { participant, after } of Object.values(readState(repo, target.ref).drafts))
    if (first.ledger.turns.some((turn) => turn.participant === participant && turn.turn > after))
      forgetTurn(repo, target.ref, participant);
  // During a review the person goes on as they like, with git's config too.
  const home = target.isReview ? undefined : noteHome(repo);
  if (home) changeState(repo, target.ref, (state) => Object.assign(state, { home }));
  try {
    for (let state: BranchState | undefined = first; state?.problems.length === 0; ) {
      const due = requireDueTurn(state);
      const decided = !target.isReview && (await playQueuedDecision(run, target, due));
      if (!decided && listPlayersAhead(run, due).length === 0) break;
      head = decided || (await playRound(run, target, due, home));
      if (run.sync) head = (await synchronize(run, target.ref)) ?? head;
      state = await readOpenAt(repo, target, head);
    }
    return head;
  } finally {
    if (home) changeState(repo, target.ref, (state) => delete state.home);
  }
}

/** Makes the oldest queued decision the user's turn, if one may be played now, and gives that commit. */
async function playQueuedDecision(run: Run, target: Target, due: DueTurn): Promise<Commit | undefined> {
  const { repo } = run;
  const { dispute, ledger, config, head, number } = due;
  // A kill may have come between a decision's turn and its removal from the queue.
  for (const each of listQueued(repo, dispute.name))
    if (isCommittedIn(dispute.turns, each)) dropQueued(repo, dispute.name, each);
  const [queued] = listPlayable(ledger.turns, listPending(repo, dispute));
  if (!queued) return undefined;
  // A turn that is played, and only waits for a file to be out of the way, comes first.
  if (due.player && (await findKeptDraft(repo, target, due.next, due.player, due))) return undefined;
  const limit = due.next === 'USER' && limitReached(ledger, config);
  if (limit) run.emit({ type: 'warning', message: `${limit}, and your queued decision lets the dispute go on` });

  const asker = findAsker(ledger.turns, queued);
  const hasObjected = ledger.objections.some(({ by, state }) => by === asker && state === 'open');
  const named = [queued.next, hasObjected ? undefined : asker].map((name) => participantNamed(config, name ?? ''));
  const next = (named.find(Boolean) ?? writers(config)[0])?.name;
  const fields = decisionFields(dispute, config, { text: queued.text, rulings: [], next, plan: isPlanning(ledger) });
  const files = { [turnFile(dispute.name, number, 'user')]: usersTurn(fields, quoteQueued(dispute.turns, queued)) };
  const tree = await writeFiles(repo, head.tree, files);
  const wording = { summary: `turn ${number} by the user: ${queued.text}` };
  // The decision is a person's, whoever started the runner.
  const { commit } = await accept(run, target, { tree, head, actor: actorOf({}), wording });
  await takeFromQueue(repo, dispute, [queued], number, () => moveTarget(run, target, head, commit));
  run.emit({ type: 'decision-played', turn: number, text: queued.text, commit: commit.id });
  return commit;
}

/** Tells of the decisions that stay queued when the runner stops. */
export function warnOfUnplayed(run: Run, { dispute }: DueTurn, isOpen: boolean): void {
  const why = isOpen
    ? 'this stays queued, and goes into the turn of your next `disput decide`'
    : 'the dispute ended before your queued decision could be played';
  for (const { text } of listQueued(run.repo, dispute.name)) run.emit({ type: 'warning', message: `${why}: ${text}` });
}

/** The participants that this run starts now: the one who is due, and in a panel the rest of the round. */
function listPlayersAhead(run: Run, { ledger, config, player }: BranchState): Participant[] {
  if (!player || !playsHere(run, player)) return [];
  const round = listRoundAhead(ledger, config);
  return round.length ? round.filter((each) => playsHere(run, each)) : [player];
}

/** The state at a commit as this participant's seat has it. */
async function readSeated(repo: Repo, { branch }: Target, head: Commit, participant: string): Promise<DueTurn> {
  const state = seatedState(await stateAt(repo, head.tree), participant);
  return requireDueTurn(branchStateAt(repo, { branch, head, state, dispute: state.open[0] }));
}

/** For the approvers' brief. Code that no participant's turn brought has not been checked yet, so its checks run now. */
async function listCheckResults({ repo, checks }: Run, due: DueTurn): Promise<Briefing['checks']> {
  const { ledger, config, head } = due;
  if (isPlanning(ledger) || !roleOf(config, due.next)?.approves || config.checks.length === 0) return undefined;
  const change = ledger.turns.findLast(({ changed }) => changed);
  const isChecked = change && !isUsers(change) && !asksForHelp(change);
  const base = await findDiffBase(repo, head.id);
  const results = [];
  for (const trial of await leaveOutUntouched(repo, checkTrials(config), { tree: head.tree, base })) {
    const passed = isChecked || passes(await checks.tryProof(subjectOfTurn(due), trial));
    if (trial.rule === 'checks') results.push({ command: trial.command, passed });
  }
  return results;
}

async function produce(table: Table, play: Play, now: DueTurn, isFirst: boolean): Promise<Draft> {
  const draft = play.approves ? await readWork(table, play, now, isFirst) : await play.untilDraft();
  await keepDraft(table.run.repo, table.target, play.name, play.player, draft);
  return draft;
}

/** Gives the commit that a draft becomes after `due.head`. While it is refused, its participant is started again. */
async function acceptDraft(table: Table, play: Play, due: DueTurn, first: Draft): Promise<Accepted & { draft: Draft }> {
  const { run, target } = table;
  const { repo } = run;
  const { player } = play;
  for (let draft = first; ; ) {
    if (draft.base !== due.head.id) {
      draft = await nameRepeats(table, play, due, await moveDraft(repo, due, draft));
      await keepDraft(repo, target, play.name, player, draft);
    }
    try {
      const played = { player, usage: draft.usage, seconds: draft.seconds };
      const proposal = await propose(repo, due, draft);
      const accepted = await accept(run, target, { ...proposal, played }).catch(proposal.locate);
      // A decision that was queued while the checks ran makes the turn ask the user instead.
      if (accepted.turn.next !== 'DONE' || listPending(repo, due.dispute).length === 0) return { ...accepted, draft };
    } catch (error) {
      if (error instanceof MessageRefused && !draft.message)
        throw new Failure(
          error.message,
          `${error.fix}\n${BY_THE_CONFIG}\nthen stage it, and commit it with: disput decide "why"`,
        );
      if (!isRefusal(error)) throw error;
      await table.watchHome(due.next);
      changeState(repo, target.ref, ({ drafts }) => delete drafts[play.name]);
      if (play.approves) play.reseat(due, draft.tree);
      await play.fail(explainError(error).text);
      draft = await produce(table, play, due, false);
    }
  }
}

/** Plays until the round is over, or its next turn is not this run's. Gives the last commit. */
async function playRound(home: Run, target: Target, first: DueTurn, note?: HomeNote): Promise<Commit> {
  const { repo } = home;
  const { config } = first;
  const players = listPlayersAhead(home, first);
  const round = (config.order === 'panel' && roleOf(config, first.next)?.approves) || undefined;
  const run: Run = { ...home, emit: (event) => home.emit({ ...event, round }) };
  let due = first;
  await setPartialWorkAside(run, target, due.next);
  const kept = await Promise.all(players.map((player) => findKeptDraft(repo, target, player.name, player, due)));
  const table: Table = {
    run,
    target,
    inTurn: limitTo(run.jobs ?? Number.POSITIVE_INFINITY),
    briefing: { checks: kept.every(Boolean) ? undefined : await listCheckResults(run, due) },
    watchHome: (who) => assertHomeUntouched(run, target, due.head, who, note),
  };
  // A seat holds none of the round's turns, also when the round was begun by hand or by an earlier run.
  const start = await readCommit(repo, `${due.head.id}~${round ? listRoundSoFar(due.ledger, config).length : 0}`);
  const seated = await finishAll(
    run,
    players.map(async ({ name }, index) => {
      const number = approvers(config).findIndex((each) => each.name === name) + 1 || undefined;
      const play = new Play(table, await readSeated(repo, target, start, name), name, number);
      const draft = kept[index] ?? (await produce(table, play, first, true));
      if (number) run.emit({ type: 'draft-finished', participant: name, turn: await readKeptTurn(repo, draft) });
      return { play, draft };
    }),
  );
  for (let head = due.head, index = 0; ; index++) {
    const next = seated[index];
    const now = index ? await readOpenAt(repo, target, head) : due;
    if (!next || now?.next !== next.play.name) return head;
    due = requireDueTurn(now);
    const { commit, turn, draft } = await acceptDraft(table, next.play, due, next.draft);
    await table.watchHome(due.next);
    await moveTarget(run, target, due.head, commit);
    forgetTurn(repo, target.ref, due.next);
    run.emit({ type: 'turn-accepted', turn, commit: commit.id, seconds: draft.seconds, usage: draft.usage });
    head = commit;
  }
}
