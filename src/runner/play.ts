// One participant plays one turn in a seat, until it leaves a draft.
import path from 'node:path';
import { explainError, Failure, type Problem } from '../base/messages.js';
import { folderOf, pad } from '../base/paths.js';
import { killPoint } from '../base/process.js';
import { type Briefing, makeBrief } from '../brief/facts.js';
import { hasMoved, isAncestor } from '../git/refs.js';
import { type Commit, findCommit, type Repo, readCommit } from '../git/repo.js';
import { judge } from '../protocol/judge.js';
import { roleOf } from '../protocol/roles.js';
import { rewrite } from '../protocol/rules/rewrite.js';
import { checkTrials, type Trial } from '../protocol/rules/trials.js';
import { findDiffBase } from '../record/history.js';
import { rescue } from '../record/layout.js';
import { readStep } from '../record/replay.js';
import type { SeatRequest } from '../record/requests.js';
import type { DueTurn } from '../record/state.js';
import type { Participant } from '../schema/types.js';
import { hasDependencies } from '../seat/pool.js';
import { watchSeat } from '../seat/tamper.js';
import { workTreeEnv } from '../seat/trial.js';
import { bringHome, takeWork } from '../seat/work.js';
import { actorFor, judgeProposal, stopForBrokenRules, type Target } from './accept.js';
import { Attempts } from './attempts/attempts.js';
import { listJudgingFiles, listReplaced, locatePrograms, restoreFromBase } from './attempts/programs.js';
import { subjectOfTurn } from './checks.js';
import { carryOver, propose, selectWork, setAside, uncommit } from './draft.js';
import { interruption, isRefusal, type Stop } from './events.js';
import { examineFindings } from './findings.js';
import type { Run } from './run.js';
import { changeState, type Draft, readState, type SeatInUse } from './state.js';

/** What the players of one turn or round share. */
export interface Table {
  run: Run;
  target: Target;
  /** Runs an agent's start within `--jobs`. */
  inTurn<T>(task: () => Promise<T>): Promise<T>;
  briefing: Pick<Briefing, 'checks'>;
  /** Throws if something has changed at home. */
  watchHome(who: string): Promise<void>;
}

const RESUMED =
  'An earlier attempt at this turn was cut short. Its partial work is in your work tree: see `git status`.';

export class Play {
  readonly attempts: Attempts;
  readonly player: Participant;
  readonly approves: boolean;
  private seat?: Repo;
  private findTampering: () => Problem[] = () => [];
  /** What `turn --finish --message` said. */
  private message?: string;
  /** What its seat starts with, if not the commit's files. */
  private carried?: string;
  /** Whether its next start finds the partial work of an earlier run. */
  private isResumed = false;

  /** `due` is the state as this participant's seat has it. `name` and `number` tell that seat from the others. */
  constructor(
    private readonly table: Table,
    public due: DueTurn,
    readonly name: string,
    private readonly number?: number,
  ) {
    this.player = due.player as Participant;
    this.approves = roleOf(due.config, due.next)?.approves === true;
    this.attempts = new Attempts(table.run, due);
  }

  private note(ended?: SeatInUse['ended']): void {
    const { run, target } = this.table;
    const { name, seat, due } = this;
    if (!seat) return;
    const { feedback } = this.attempts;
    const noted = { root: seat.root, head: due.head.id, writes: !this.approves, feedback, ended };
    changeState(run.repo, target.ref, ({ seats }) => Object.assign(seats, { [name]: noted }));
  }

  /** The seat is opened anew for the next start, at this state and with these files. */
  reseat(due: DueTurn, tree?: string): void {
    Object.assign(this, { due, carried: tree, seat: undefined });
  }

  /** Opens the seat, with the partial work of an earlier run. Tells whether that run's agent had come to its end. */
  private async sitDown(): Promise<boolean> {
    const { table, due, name, number, player, approves, attempts } = this;
    const { run, target } = table;
    const earlier = this.carried ? undefined : readState(run.repo, target.ref).seats[name];
    // What lies in a seat, anybody may have written, so no turn is signed for it.
    const resume = earlier?.head === due.head.id && !player.key && (!approves || earlier.ended !== undefined);
    const tree =
      this.carried ?? (earlier && !resume && !approves ? await carryOver(run, target, earlier, due) : undefined);
    const place = { branch: target.branch, head: due.head.id, tree, config: due.config };
    const seat = await run.seats.open({ ...place, name, number, participant: player.name, resume });
    const ended = seat.isResumed ? earlier?.ended : undefined;
    this.isResumed = seat.isResumed || Boolean(tree && !this.carried);
    if (this.isResumed) attempts.feedback ??= earlier?.feedback;
    if (seat.isResumed) run.emit({ type: 'resuming', turn: due.number });
    if (ended) Object.assign(attempts, { seconds: ended.seconds, usage: Object.assign(attempts.usage, ended.usage) });
    this.seat = seat;
    this.findTampering = watchSeat(seat, target.branch);
    this.note(ended);
    killPoint('seated');
    return ended !== undefined || (seat.isResumed && this.isCommitted());
  }

  private isCommitted(): boolean {
    return hasMoved(this.seat as Repo, this.table.target.branch, this.due.head.id);
  }

  /** Gives the seat what this approver must have as the base has it. */
  private async prepare(player: Participant, seat: Repo): Promise<Participant> {
    const { repo } = this.table.run;
    const { head } = this.due;
    if (this.approves && (!player.agent || player.args)) {
      const base = await readCommit(repo, (await findDiffBase(repo, head.id)) ?? head.id);
      restoreFromBase(seat, base, await listJudgingFiles(repo, player, base, head));
    }
    return locatePrograms(repo, seat, player);
  }

  private stopForBroken(problems: Problem[], evidence: string): Stop {
    const { run, target } = this.table;
    changeState(run.repo, target.ref, ({ seats }) => delete seats[this.name]);
    const fix = `${evidence}\nnothing of yours has moved; to play the turn again: ${run.again}`;
    return stopForBrokenRules(run, this.player.name, problems, fix);
  }

  private assertUntouched(seat: Repo): void {
    const problems = this.findTampering();
    if (problems.length) throw this.stopForBroken(problems, `its seat is ${seat.root}`);
  }

  /** The guard refuses any commit but the agent's own one sound turn, so any other was made behind it. */
  private async judgeCommit(tip: string | undefined): Promise<Commit> {
    const { table, due, player } = this;
    const { repo } = table.run;
    const commit = tip ? await findCommit(repo, tip) : undefined;
    const problems: Problem[] = [];
    if (commit?.parents[0] === due.head.id) {
      const step = await readStep(repo, commit, actorFor(player.name), { review: table.target.isReview });
      problems.push(...judge({ ...step, before: due.state }).problems);
    } else if (commit && isAncestor(repo, due.head.id, commit.id)) {
      const fix = 'a participant commits its own one turn, and then stops';
      problems.push({ rule: 'turn-file', message: `${player.name} made several commits`, fix });
    } else {
      const kind = commit ? 'rewind' : 'delete';
      problems.push(...rewrite({ ref: table.target.branch, kind, open: due.dispute.name, byAgent: true }));
    }
    if (commit && problems.length === 0) return commit;
    const kept = commit && rescue(repo, `turn-${pad(due.number)}-${player.name}`, commit.id);
    throw this.stopForBroken(problems, kept ? `the evidence is kept as ${kept}` : `its seat is ${this.seat?.root}`);
  }

  /** The seat's work as a draft. An approver's is judged, and its proofs run. */
  private async readDraft(seat: Repo, { signal, isLast = false }: { signal?: AbortSignal; isLast?: boolean }) {
    const { table, due, attempts } = this;
    const { run, target } = table;
    const work = await takeWork(run.repo, seat);
    const commit = work.head === due.head.id ? undefined : await this.judgeCommit(work.head);
    const replaced = this.approves ? listReplaced(seat) : new Set<string>();
    const given = commit?.tree ?? (await selectWork(run.repo, due, work.files, replaced));
    const { tree, notes } = this.approves
      ? await examineFindings({ run, due, seat, isLast, signal }, target, given)
      : { tree: given, notes: [] };
    const draft: Draft = {
      participant: due.next,
      base: due.head.id,
      after: due.number - 1,
      tree,
      message: commit?.message ?? this.message,
      merging: commit?.parents.slice(1) ?? work.merging,
      usage: attempts.usage,
      seconds: Math.round(attempts.seconds),
    };
    return { draft, notes, beside: commit && replaced.size === 0 ? { commit, files: work.files } : undefined };
  }

  /** A request is an agent's word, so a check is taken from the config. */
  private async answer(seat: Repo, request: SeatRequest, signal: AbortSignal): Promise<unknown> {
    const { due } = this;
    const { run, target } = this.table;
    const subject = { ...subjectOfTurn(due), signal };
    if (request.kind === 'on-base') return run.checks.runAtBase(subject, String(request.command));
    this.assertUntouched(seat);
    if (request.kind === 'trials') {
      if (!/^[0-9a-f]+$/.test(request.tree)) throw new Failure('the request names no tree');
      bringHome(run.repo, seat, request.tree);
      const own = (trial: Trial) =>
        trial.rule === 'proof'
          ? trial
          : (checkTrials(due.config).find((check) => check.command === trial.command) ?? []);
      return run.checks.judge({ ...subject, tree: request.tree }, request.trials.flatMap(own));
    }
    this.message = request.message ?? this.message;
    const { draft, notes } = await this.readDraft(seat, { signal });
    if (this.approves) return { notes, problems: [] };
    const proposal = await propose(run.repo, due, draft);
    const { trials } = await judgeProposal(run.repo, target, due, proposal).catch(proposal.locate);
    return run.checks.judge({ ...subject, tree: proposal.tree, merging: draft.merging }, trials);
  }

  /** Starts the agent once. Gives its seat, and whether it came to the end of its work. */
  start(briefing: Briefing = {}): Promise<{ seat: Repo; isWhole: boolean }> {
    const { table, attempts } = this;
    const { run } = table;
    return table.inTurn(async () => {
      if (run.signal.aborted) throw interruption();
      const hasEnded = !this.seat && (await this.sitDown());
      const [seat, { due }] = [this.seat as Repo, this];
      if (hasEnded) return { seat, isWhole: true };
      const tryProof = (trial: Trial) => run.checks.tryProof(subjectOfTurn(due), trial);
      const { whole } = await attempts.start({
        seat,
        due,
        env: { ...workTreeEnv(seat), DISPUT_PROOFS: path.join(seat.root, folderOf(due.dispute.name), 'proofs') },
        prepare: (player) => this.prepare(player, seat),
        brief: ({ feedback, commits }) =>
          makeBrief(run.repo, due, {
            ...table.briefing,
            ...briefing,
            commits,
            feedback: [this.isResumed && RESUMED, feedback].filter(Boolean).join('\n') || undefined,
            seat: true,
            tryProof,
            hasDependencies: due.config.setup.length > 0 || hasDependencies(seat),
          }),
        isCommitted: () => this.isCommitted(),
        answer: (request, signal) => this.answer(seat, request, signal),
      });
      this.isResumed &&= !whole;
      if (whole) this.note({ usage: attempts.usage, seconds: attempts.seconds });
      killPoint('agent-ended');
      await table.watchHome(this.player.name);
      this.assertUntouched(seat);
      return { seat, isWhole: whole || this.isCommitted() };
    });
  }

  /** The last start gave no turn. Returns when another may follow, with the agent's commit a draft again. */
  async fail(refusal?: string): Promise<void> {
    const { seat, due, table } = this;
    if (seat && this.isCommitted()) uncommit(seat, table.target.branch, due.head.id);
    await this.attempts.fail(refusal).finally(() => this.note());
  }

  /** Starts the agent until it leaves a draft, or throws why it cannot. */
  async untilDraft(briefing?: Briefing): Promise<Draft> {
    for (;;) {
      const { seat, isWhole } = await this.start(briefing);
      try {
        if (isWhole) {
          const { draft, beside } = await this.readDraft(seat, { isLast: this.attempts.isLast });
          if (beside) await setAside(this.table.run, this.player.name, beside.commit.id, beside.files);
          return draft;
        }
      } catch (error) {
        if (!isRefusal(error)) throw error;
        await this.fail(explainError(error).text);
        continue;
      }
      await this.fail();
    }
  }
}
