import { Failure } from '../../base/errors.js';
import { limitTo } from '../../base/limit.js';
import { isCode, isProof } from '../../base/paths.js';
import { listOf } from '../../base/text.js';
import { compareWorkTree } from '../../git/differences.js';
import { entryAt, readCommit, readEntry } from '../../git/objects.js';
import type { Repo } from '../../git/repo.js';
import { ledgerOf } from '../../protocol/ledger.js';
import type { Trial, TrialResult } from '../../protocol/rules/trials.js';
import { judgeResult, passes, spoiled, standingTrials } from '../../protocol/rules/trials.js';
import type { DueTurn } from '../../record/branch-state.js';
import { requireBranch } from '../../record/branch-state.js';
import { identifyCode } from '../../record/code.js';
import { findDiffBase } from '../../record/diff-base.js';
import { serveRequests } from '../../record/requests.js';
import type { Config } from '../../schema/types.js';
import { runTrial } from '../../seat/trial.js';
import type { TrialAnswer, TrialGround, TrialRequest } from '../../seat/trials.js';
import { judgeTrials } from '../../seat/trials.js';
import type { Seats } from '../panel/seats.js';
import type { Run } from '../run.js';
import { during } from '../run.js';
import { listMadeBySetup } from '../store/made-by-setup.js';

/** What the trials are to judge: a tree of `repo`, as the commit after `head`. */
export interface Subject {
  repo: Repo;
  branch: string;
  head: string;
  tree: string;
  config: Config;
  /** Whose rights the trials have. */
  participant: string;
  /** Where the dispute's diff starts, if this commit moves that. */
  base?: string;
  /** A review never runs anything in the person's work tree. */
  apart?: boolean;
  signal?: AbortSignal;
}

const SEAT = '_checks';

/** A script that finds its neighbours by its own path depends on them too. */
const READS_NEIGHBOURS = /\$\{?0|proofs/;

/** The same for two trials exactly when one's result stands for the other's. */
async function identifyTrial({ repo, tree }: Subject, trial: Trial): Promise<string> {
  const code = await identifyCode(repo, tree);
  if (trial.rule === 'checks') return `${code}\0check ${trial.command}`;
  const script = await entryAt(repo, tree, trial.file);
  const text = script ? Buffer.from((await readEntry(repo, script, trial.file)).bytes).toString() : '';
  const folder = await entryAt(repo, tree, trial.file.replace(/\/proofs\/.*/s, '/proofs'));
  return `${code}\0proof ${script?.id} ${READS_NEIGHBOURS.test(text) ? `${trial.file} ${folder?.id}` : ''}`;
}

/** The differences between a work tree and a commit that a check or a proof could see. */
function listInfluences(repo: Repo, tree: string): { edited: string[]; added: string[] } {
  const { edited, added } = compareWorkTree(repo, tree);
  const made = new Set(added.length ? listMadeBySetup(repo) : []);
  return {
    edited: edited.filter((file) => isCode(file) || isProof(file)),
    added: added.filter((file) => isCode(file) && !made.has(file)),
  };
}

/**
 * Runs checks and proofs for the runner, once for each state of the code. The results are in its memory only, where no agent
 * can forge one. Nothing but the commit and ignored files can make one pass: a work tree that holds anything else is not used.
 */
export class Checks {
  private readonly results = new Map<string, TrialResult>();
  private readonly inTurn = new Map<string, ReturnType<typeof limitTo>>();
  /** The checks that were seen to fail without the dispute's changes too. */
  readonly failingAtBase = new Set<string>();
  /** How many trials have been started. */
  started = 0;

  constructor(
    private readonly run: Pick<Run, 'repo' | 'id' | 'emit' | 'signal'>,
    private readonly seats: Seats,
  ) {}

  /** One batch at a time in each place, so that a second request for the same code finds the first one's results. */
  private alone<T>(place: string, task: () => Promise<T>): Promise<T> {
    if (!this.inTurn.has(place)) this.inTurn.set(place, limitTo(1));
    return (this.inTurn.get(place) as ReturnType<typeof limitTo>)(task);
  }

  /** Waits for a place to be free, and gives the function that frees it again. */
  private reserve(place: string): Promise<() => void> {
    return new Promise((reserved) => this.alone(place, () => new Promise<void>(reserved)));
  }

  private async runIn(place: Repo, subject: Subject, trial: Trial, base?: string): Promise<TrialResult> {
    const { config, participant, signal } = subject;
    // Without the run's id, the journal would take a trial's ref updates for a person's.
    const env = { DISPUT_RUN: this.run.id, DISPUT_PARTICIPANT: participant };
    const activity = { doing: 'check', command: trial.rule === 'checks' ? trial.command : trial.file } as const;
    this.started++;
    const result = await during(this.run, activity, () =>
      runTrial(place, config, trial, { signal, env, base, home: this.run.repo }),
    );
    if (trial.rule === 'checks' && result.flaky)
      this.run.emit({ type: 'check-flaky', command: trial.command, failures: result.flaky });
    return result;
  }

  private prepareSeat(name: string, { repo, branch, head, tree, config, apart, signal }: Subject): Promise<Repo> {
    return this.seats.prepare(
      name,
      { number: 0, source: repo, branch, head, tree, signal },
      apart ? config : undefined,
    );
  }

  /** A failure is never reused, since an install can cure it. */
  private async runAtBase(subject: Subject, trial: Trial, base: string): Promise<TrialResult> {
    const there = { ...subject, head: base, tree: (await readCommit(subject.repo, base)).tree };
    const key = await identifyTrial(there, trial);
    const known = this.results.get(key);
    if (known && passes(known)) return known;
    const seat = await this.prepareSeat('_base', there);
    const result = await this.runIn(seat, subject, trial, base);
    if (passes(result)) this.results.set(key, result);
    else if (trial.rule === 'checks') this.failingAtBase.add(trial.command);
    return result;
  }

  /** Gives `body` the ground for a batch of trials. Their results are kept unless one of them changed the code. */
  private async batch<T>(
    given: Subject,
    isReusable: (trial: Trial, result: TrialResult) => boolean,
    body: (ground: TrialGround, base?: string) => Promise<T>,
  ) {
    const signal = AbortSignal.any([this.run.signal, ...(given.signal ? [given.signal] : [])]);
    const subject = { ...given, signal };
    const { repo, tree, apart } = subject;
    const base = subject.base ?? (await findDiffBase(repo, subject.head));
    const fresh = new Map<string, TrialResult>();
    const facts: string[] = [];
    let place: Repo | undefined;
    let leaveSeat = () => {};

    const choosePlace = async () => {
      const others = apart ? [] : Object.values(listInfluences(repo, tree)).flat();
      if (!apart && others.length === 0) return repo;
      if (others.length) facts.push(`it ran on a clean checkout, without what is not in the commit: ${listOf(others)}`);
      leaveSeat = await this.reserve(SEAT);
      return this.prepareSeat(SEAT, subject);
    };
    const run = async (trial: Trial) => {
      const key = await identifyTrial(subject, trial);
      const known = this.results.get(key);
      if (known && isReusable(trial, known)) return known;
      place ??= await choosePlace();
      const result = await this.runIn(place, subject, trial, base);
      fresh.set(key, result);
      return result;
    };
    const runAtBase = (trial: Trial, at: string) => this.alone('_base', () => this.runAtBase(subject, trial, at));

    return this.alone(repo.root, async () => {
      try {
        const value = await body({ run, runAtBase, facts }, base);
        const changed = place ? listInfluences(place, tree).edited : [];
        if (!signal.aborted && changed.length === 0) for (const [key, result] of fresh) this.results.set(key, result);
        return { value, changed };
      } finally {
        leaveSeat();
      }
    });
  }

  /** All that is wrong, and what is worth telling of the rest. Only a result that satisfies its trial is reused. */
  async judge(subject: Subject, trials: Trial[]): Promise<TrialAnswer> {
    const { repo, config, tree, signal } = subject;
    const notes: string[] = [];
    if (trials.length === 0) return { problems: [], notes };
    const { value, changed } = await this.batch(
      subject,
      (trial, result) => !judgeResult(trial, result),
      (ground, base) =>
        judgeTrials(repo, config, trials, ground, { tree, base, signal, onNote: (text) => notes.push(text) }),
    );
    return { problems: [...value, ...(changed.length ? spoiled(trials, changed) : [])], notes };
  }

  /** What a proof gives on this code, as far as is known. */
  async tryProof(subject: Subject, trial: Trial, { again = false } = {}): Promise<TrialResult> {
    return (
      await this.batch(
        subject,
        (_, result) => !again || passes(result),
        (ground) => ground.run(trial),
      )
    ).value;
  }

  /** While `body` runs, the hooks and commands in that work tree have their trials run here. */
  serve<T>(subject: Omit<Subject, 'tree'>, body: () => Promise<T>): Promise<T> {
    const checks = standingTrials('', ledgerOf([], subject.config), subject.config);
    // A request is an agent's word, so a check is taken from the config.
    const own = (trial: Trial) =>
      trial.rule === 'proof'
        ? [trial]
        : checks.filter((check) => check.rule === 'checks' && check.command === trial.command).slice(0, 1);
    return serveRequests(
      { repo: subject.repo, id: this.run.id },
      'trials',
      async ({ tree, trials }: TrialRequest, signal) => {
        if (!/^[0-9a-f]+$/.test(tree)) throw new Failure('the request names no tree');
        return this.judge({ ...subject, tree, signal }, trials.flatMap(own));
      },
      body,
    );
  }
}

/** The code at the tip of a turn that is due. */
export const subjectOfTurn = (repo: Repo, due: DueTurn): Subject => ({
  repo,
  branch: requireBranch(due),
  head: due.head.id,
  tree: due.head.tree,
  config: due.config,
  participant: due.next,
});
