import fs from 'node:fs';
import type { Usage } from '../../agents/usage.js';
import { explainError, Failure } from '../../base/errors.js';
import { remove } from '../../base/files.js';
import type { Problem } from '../../base/problem.js';
import { Refusal } from '../../base/problem.js';
import type { Briefing } from '../../brief/facts.js';
import { makeBrief } from '../../brief/facts.js';
import { hasMoved } from '../../git/has-moved.js';
import { listRefs } from '../../git/refs.js';
import type { Repo } from '../../git/repo.js';
import { uncommitted } from '../../git/work-tree.js';
import { approvers } from '../../protocol/roles.js';
import type { DueTurn } from '../../record/branch-state.js';
import { readBranchState, requireDueTurn } from '../../record/branch-state.js';
import type { SeatLabel } from '../../record/seat.js';
import { readSeatLabel } from '../../record/seat.js';
import type { Participant } from '../../schema/types.js';
import { workTreeEnv } from '../../seat/environment.js';
import { guardrailsIn } from '../../seat/seat.js';
import { finishedFile, judgeSeatDraft } from '../../turns/seat-draft.js';
import { produce } from '../attempts/produce.js';
import { snapshotFiles, tamperedFiles } from '../audit/files.js';
import { fileProblem, moveProblem } from '../audit/inspect.js';
import { subjectOfTurn } from '../checks/checks.js';
import type { Run } from '../run.js';
import { interruption, Stop } from '../stop.js';
import { type Drafts, readPapers } from './drafts.js';

interface SeatTurn {
  /** The state at the commit that the round starts from. */
  start: DueTurn;
  /** The branch that the seat shows, by its full name. */
  branch: string;
  player: Participant;
  /** Where the finished draft is kept. */
  drafts: Drafts;
  briefing: Pick<Briefing, 'ignored' | 'notes' | 'feedback'>;
  /** Gathers what the attempts spend, also if they fail. */
  usage: Usage;
}

/** Gives the function that tells what an agent has done to a seat's hooks, config and other branches. */
function watchSeat(seat: Repo, branch: string): () => Problem[] {
  const files = snapshotFiles(seat);
  const branches = listRefs(seat, 'refs/heads');
  return () => {
    const tampered = tamperedFiles(seat, files).map((each) => fileProblem(seat, each));
    // Git obeys its config, so none runs under one that was changed.
    if (tampered.length) return tampered;
    const now = listRefs(seat, 'refs/heads');
    return [...branches]
      .filter(([ref, id]) => ref !== branch && now.get(ref) !== id)
      .map(([ref, was]) => moveProblem({ ref, was, now: now.get(ref) }));
  };
}

/** Has one approver produce a draft in its seat, and keeps that. */
export async function playInSeat(
  home: Run,
  { start, branch, player, drafts, briefing, usage }: SeatTurn,
): Promise<void> {
  const { name } = player;
  const number = approvers(start.config).findIndex((each) => each.name === name) + 1;
  const seat = await home.seats.prepare(name, { number, participant: name, branch, head: start.head.id }, start.config);
  const label = readSeatLabel(seat) as SeatLabel;
  const run: Run = { ...home, repo: seat, emit: (event) => home.emit({ ...event, round: true }) };
  const seated = requireDueTurn(await readBranchState(seat));
  const due = { ...seated, config: { ...seated.config, guardrails: guardrailsIn(seat, seated.config.guardrails) } };
  const subject = subjectOfTurn(seat, seated);
  const inspect = watchSeat(seat, branch);
  const began = performance.now();

  function assertUntouched(): void {
    const problems = inspect();
    if (problems.length === 0) return;
    drafts.drop(name);
    run.emit({ type: 'rule-broken', participant: name, problems });
    const fix = 'a seat is a repository of its own, so yours is as it was; play the turn again with the same command';
    throw new Stop('broken', `${name}'s turn broke a rule in its seat (tamper)`, fix);
  }

  async function takeDraft(): Promise<void> {
    const draft = await judgeSeatDraft(seat, label);
    // Before its proofs run, which may take long. They are judged again when it is committed.
    drafts.save({
      ...(await readPapers(seat, draft)),
      usage,
      seconds: Math.round((performance.now() - began) / 1000),
    });
    const { problems } = await run.checks.judge({ ...subject, tree: draft.tree }, draft.trials);
    if (run.signal.aborted) throw interruption();
    assertUntouched();
    if (problems.length === 0) return;
    drafts.drop(name);
    throw new Refusal(problems);
  }

  const isHandedIn = () => fs.existsSync(finishedFile(seat)) || hasMoved(seat, branch, label.head);
  await run.checks.serve(subject, () =>
    produce({
      run,
      due,
      player,
      usage,
      inSeat: true,
      env: workTreeEnv(seat),
      feedback: briefing.feedback,
      brief: (more) =>
        makeBrief(seat, due, {
          ...briefing,
          ...more,
          seat: true,
          tryProof: (trial) => run.checks.tryProof(subject, trial),
        }),
      watch: (agent) => agent(),
      isFinished: isHandedIn,
      async take(whole) {
        assertUntouched();
        if (!whole && !isHandedIn()) return {};
        remove(finishedFile(seat));
        try {
          await takeDraft();
          return { taken: true };
        } catch (error) {
          if (error instanceof Refusal || (error instanceof Failure && uncommitted(seat).conflicted[0]))
            return { refusal: explainError(error).text };
          throw error;
        }
      },
    }),
  );
}
