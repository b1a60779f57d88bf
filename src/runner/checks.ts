import { limitTo } from '../base/async.js';
import { Refusal } from '../base/messages.js';
import { isCode, isProof } from '../base/paths.js';
import { type Repo, readCommit } from '../git/repo.js';
import { entryAt, readBytes } from '../git/trees.js';
import { checkTrials, judgeResult, passes, spoiled, type Trial, type TrialResult } from '../protocol/rules/trials.js';
import { findDiffBase } from '../record/history.js';
import { identifyCode, withRecordOf } from '../record/same-change.js';
import { type DueTurn, requireBranch, stateAt } from '../record/state.js';
import type { Config } from '../schema/types.js';
import { assertHooksUnchanged, passProjectHooks } from '../seat/project-hooks.js';
import { type Seats, SetupFailure } from '../seat/seats.js';
import { runTrial, type TrialSetting } from '../seat/trial.js';
import { judgeTrials, placeTest, type TrialAnswer, type TrialGround } from '../seat/trials.js';
import { listEdits } from '../seat/work.js';
import { during, type Listener } from './events.js';

/** What the trials are to judge: a tree, as the commit after `head`. */
export interface Subject {
  branch: string;
  head: string;
  tree: string;
  /** What that commit merges. */
  merging?: string[];
  config: Config;
  /** Whose rights the trials have. */
  participant: string;
  signal?: AbortSignal;
}

/** The code at the tip of a turn that is due. */
export const subjectOfTurn = (due: DueTurn): Subject => ({
  branch: requireBranch(due),
  head: due.head.id,
  tree: due.head.tree,
  config: due.config,
  participant: due.next,
});

/** A script that finds its neighbours by its own path depends on them too. */
const READS_NEIGHBOURS = /\$\{?0|proofs/i;

/** The same for two trials exactly when one's result stands for the other's. */
async function identifyTrial(repo: Repo, tree: string, trial: Trial): Promise<string> {
  const code = await identifyCode(repo, tree);
  if (trial.rule === 'checks') return `${code}\0check ${trial.command}`;
  const script = await entryAt(repo, tree, trial.file);
  const text = (await readBytes(repo, tree, trial.file)).toString();
  const folder = await entryAt(repo, tree, trial.file.replace(/\/proofs\/.*/s, '/proofs'));
  return `${code}\0proof ${script?.id} ${READS_NEIGHBOURS.test(text) ? `${trial.file} ${folder?.id}` : ''}`;
}

function listChecksBefore(config: Config, trial: Trial) {
  const checks = checkTrials(config);
  const index = checks.findIndex(({ command }) => trial.rule === 'checks' && command === trial.command);
  return checks.slice(0, Math.max(index, 0));
}

/**
 * Runs checks, proofs and the project's hooks for the runner, one at a time, in a seat that no agent has. Each trial runs
 * once for each state of the code. The results are in memory only, where no agent can forge one.
 */
export class Checks {
  private readonly results = new Map<string, TrialResult>();
  private readonly inTurn = limitTo(1);
  /** The seat, while only checks have run there and passed. The next check may use what they built, as it may by hand. */
  private checked?: { content: string; seat: Repo; ran: string[] };
  private readonly passedChecks = new Set<string>();
  /** The checks that were seen to fail without the dispute's changes too. */
  readonly failingAtBase = new Set<string>();

  constructor(
    private readonly run: { repo: Repo; id: string; emit: Listener; signal: AbortSignal },
    private readonly seats: Seats,
  ) {}

  /** The seat, with nothing in it that an earlier program left. Code is refused if `setup` fails only with it. */
  private async openSeat(subject: Subject): Promise<Repo> {
    const { branch, config } = subject;
    const open = (head: string, tree?: string) =>
      this.seats.open({ name: '_trials', number: 0, branch, head, tree, config });
    this.checked = undefined;
    try {
      return await open(subject.head, subject.tree);
    } catch (error) {
      if (!(error instanceof SetupFailure)) throw error;
      await open((await this.findBase(subject)) ?? subject.head);
      const message = `${error.message}, and passes without the dispute's changes`;
      throw new Refusal([{ rule: 'checks', message, fix: error.fix }]);
    }
  }

  private settingOf({ signal, participant }: Subject, base?: string): TrialSetting & { signal: AbortSignal } {
    const { run } = this;
    const env = { DISPUT_RUN: run.id, DISPUT_PARTICIPANT: participant };
    return { signal: signal ? AbortSignal.any([run.signal, signal]) : run.signal, env, base, home: run.repo };
  }

  /** The commit that the dispute's diff starts from. A review's author moves it by a merge. */
  private async findBase({ head, merging = [], tree }: Subject): Promise<string | undefined> {
    const { repo } = this.run;
    const isReview = merging[0] && (await stateAt(repo, tree)).open[0]?.turns[0]?.author;
    return isReview ? merging[0] : findDiffBase(repo, head);
  }

  /** A result stands for later ones only if `isFinal`, since an install can cure a failure, and if the trial left the code alone. */
  private runOnce(subject: Subject, trial: Trial, base: string | undefined, isFinal: (result: TrialResult) => boolean) {
    const { repo, emit } = this.run;
    const setting = this.settingOf(subject, base);
    return this.inTurn(async (): Promise<TrialResult & { edited?: string[] }> => {
      const tree = await placeTest(repo, subject.tree, trial);
      const key = await identifyTrial(repo, tree, trial);
      const known = this.results.get(key);
      if (known && isFinal(known)) return known;
      const content = `${subject.head} ${tree}`;
      const goesOn = trial.rule === 'checks' && this.checked?.content === content && this.checked;
      const { seat, ran } = goesOn || { seat: await this.openSeat({ ...subject, tree }), ran: [] as string[] };
      this.checked = undefined;
      const command = trial.rule === 'checks' ? trial.command : trial.file;
      const start = (each: Trial, command: string) =>
        during(emit, { doing: 'check', command }, () => runTrial(seat, subject.config, each, setting));
      // An earlier check that is known to pass still has to build in this seat.
      for (const earlier of listChecksBefore(subject.config, trial))
        if (this.passedChecks.has(earlier.command) && !ran.includes(earlier.command)) {
          await start(earlier, earlier.command);
          ran.push(earlier.command);
        }
      const result = await start(trial, command);
      if (result.flaky) emit({ type: 'check-flaky', command, failures: result.flaky });
      const edited = (await listEdits(repo, seat)).filter((file) => isCode(file) || isProof(file));
      if (edited.length || setting.signal.aborted) return { ...result, edited };
      if (trial.rule === 'checks' && passes(result)) this.checked = { content, seat, ran: [...ran, command] };
      if (this.checked) this.passedChecks.add(command);
      this.results.set(key, result);
      return result;
    });
  }

  /** A trial on the code without the dispute's changes, beside the subject's own turns and proofs. */
  async tryAtBase(subject: Subject, trial: Trial): Promise<TrialResult> {
    const { repo } = this.run;
    const base = (await this.findBase(subject)) ?? subject.head;
    const tree = await withRecordOf(repo, (await readCommit(repo, base)).tree, subject.tree);
    const result = await this.runOnce(
      { ...subject, head: base, tree },
      trial,
      base,
      (known) => trial.rule === 'proof' || passes(known),
    );
    if (trial.rule === 'checks' && !passes(result)) this.failingAtBase.add(trial.command);
    return result;
  }

  /** Runs an agent's command on the base. */
  async runAtBase(subject: Subject, command: string): Promise<TrialResult> {
    const head = (await this.findBase(subject)) ?? subject.head;
    const { tree } = await readCommit(this.run.repo, head);
    return this.inTurn(async () => {
      const seat = await this.openSeat({ ...subject, head, tree });
      return runTrial(seat, subject.config, { rule: 'checks', command }, this.settingOf(subject, head));
    });
  }

  /** All that is wrong, and what is worth telling of the rest. */
  async judge(subject: Subject, trials: Trial[]): Promise<TrialAnswer> {
    const { config, tree, signal } = subject;
    const notes: string[] = [];
    if (trials.length === 0) return { problems: [], notes };
    const base = await this.findBase(subject);
    const edited = new Set<string>();
    const ground: TrialGround = {
      run: async (trial) => {
        const result = await this.runOnce(subject, trial, base, (known) => !judgeResult(trial, known));
        for (const file of result.edited ?? []) edited.add(file);
        return result;
      },
      runAtBase: (trial) => this.tryAtBase(subject, trial),
      facts: [
        `it ran in a clean checkout, with ${config.setup.length ? 'what `setup` makes' : "the ignored files of the user's work tree"}`,
      ],
    };
    const onNote = (text: string) => notes.push(text);
    const problems = await judgeTrials(this.run.repo, config, trials, ground, { tree, base, signal, onNote });
    return { problems: [...problems, ...(edited.size ? spoiled(trials, [...edited]) : [])], notes };
  }

  /** What a trial gives on this code, as far as is known. */
  async tryProof(subject: Subject, trial: Trial): Promise<TrialResult> {
    return this.runOnce(subject, trial, await this.findBase(subject), () => true);
  }

  /** The tree and the message as the project's own hooks leave them. */
  passHooks(subject: Subject, message: string, env: NodeJS.ProcessEnv): Promise<{ tree: string; message: string }> {
    const { repo, signal } = this.run;
    return this.inTurn(async () => {
      const seat = await this.openSeat(subject);
      if (subject.config.guardrails.sandbox && subject.participant !== 'user') assertHooksUnchanged(repo, seat);
      return passProjectHooks(repo, seat, { config: subject.config, merging: subject.merging, message, env, signal });
    });
  }
}
