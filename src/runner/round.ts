// A writer's turn, or a round of approvers: all play at once, and their drafts are then accepted in order.

import { explainError, Failure } from '../base/errors.js';
import { limitTo } from '../base/limit.js';
import type { Briefing } from '../brief/facts.js';
import type { Commit } from '../git/objects.js';
import { readCommit } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { ledgerOf } from '../protocol/ledger.js';
import { listRoundAhead, listRoundSoFar } from '../protocol/panel.js';
import { isPlanning } from '../protocol/plan.js';
import { approvers, roleOf } from '../protocol/roles.js';
import { passes, standingTrials } from '../protocol/rules/trials.js';
import { asksForHelp, isUsers } from '../protocol/step.js';
import type { BranchState, DueTurn } from '../record/branch-state.js';
import { branchStateAt, requireDueTurn } from '../record/branch-state.js';
import { findDiffBase } from '../record/diff-base.js';
import { listPending } from '../record/queue.js';
import { seatedState } from '../record/seat.js';
import { stateAt } from '../record/state.js';
import type { Participant } from '../schema/types.js';
import { MessageRefused } from '../seat/project-hooks.js';
import type { HomeNote } from '../seat/tamper.js';
import { leaveOutUntouched } from '../seat/trials.js';
import { BY_THE_CONFIG } from '../turns/commit-turn.js';
import type { Accepted } from './accept.js';
import { accept } from './accept.js';
import { playsHere } from './attempts/cast.js';
import { subjectOfTurn } from './checks.js';
import { findKeptDraft, keepDraft, propose } from './draft.js';
import { setPartialWorkAside } from './partial-work.js';
import type { Table } from './play.js';
import { Play } from './play.js';
import { finishAll, nameRepeats, readWork } from './reading.js';
import { moveDraft, readKeptTurn } from './renumber.js';
import type { Run } from './run.js';
import type { Draft } from './state.js';
import { changeState, forgetTurn } from './state.js';
import { isRefusal } from './stop.js';
import type { Target } from './target.js';
import { assertHomeUntouched, moveTarget, readOpenAt } from './target.js';

/** The participants that this run starts now: the one who is due, and in a panel the rest of the round. */
export function listPlayersAhead(run: Run, { ledger, config, player }: BranchState): Participant[] {
  if (!player || !playsHere(run, player)) return [];
  const round = listRoundAhead(ledger, config);
  return round.length ? round.filter((each) => playsHere(run, each)) : [player];
}

/** A seat holds none of the round's turns, also when the round was begun by hand or by an earlier run. */
async function findStart(repo: Repo, due: DueTurn): Promise<Commit> {
  const isRound = due.config.order === 'panel' && roleOf(due.config, due.next)?.approves;
  return readCommit(repo, `${due.head.id}~${isRound ? listRoundSoFar(due.ledger, due.config).length : 0}`);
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
  const all = standingTrials('', ledgerOf([], config), config);
  const base = await findDiffBase(repo, head.id);
  const results = [];
  for (const trial of await leaveOutUntouched(repo, all, { tree: head.tree, base })) {
    const passed = isChecked || passes(await checks.tryProof(subjectOfTurn(due), trial));
    if (trial.rule === 'checks') results.push({ command: trial.command, passed });
  }
  return results;
}

async function produce(table: Table, play: Play, now: DueTurn, isFirst: boolean): Promise<Draft> {
  const { run, target } = table;
  const { due, name } = play;
  const isApprover = roleOf(due.config, due.next)?.approves;
  const draft = isApprover ? await readWork(table, play, now, isFirst) : await play.untilDraft();
  await keepDraft(run.repo, target, name, due.player as Participant, draft);
  return draft;
}

/** Gives the commit that a draft becomes after `due.head`. While it is refused, its participant is started again. */
async function acceptDraft(table: Table, play: Play, due: DueTurn, first: Draft): Promise<Accepted & { draft: Draft }> {
  const { run, target } = table;
  const { repo } = run;
  const player = due.player as Participant;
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
      if (roleOf(due.config, due.next)?.approves) play.reseat(due, draft.tree);
      await play.fail(explainError(error).text);
      draft = await produce(table, play, due, false);
    }
  }
}

/** Plays until the round is over, or its next turn is not this run's. Gives the last commit. */
export async function playRound(home: Run, target: Target, first: DueTurn, note?: HomeNote): Promise<Commit> {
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
  const start = await findStart(repo, due);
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
