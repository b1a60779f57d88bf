import { BACKLOG } from '../base/paths.js';
import { oneLine, plain, shortId } from '../base/text.js';
import { type Commit, entryAt, findCommit, readCommit } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { git, records } from '../git/run.js';
import { answersOwed, lastTurnOf, type Objection, rulingsOwed } from '../protocol/ledger.js';
import { isPlanning } from '../protocol/plan.js';
import { roleOf } from '../protocol/roles.js';
import { proofTrial, type Trial, type TrialResult } from '../protocol/rules/trials.js';
import { findBaseline, findDiffStart } from '../record/baseline.js';
import { type BranchState, type DueTurn, requireDueTurn } from '../record/branch-state.js';
import { type Flag, findFlags } from '../record/flags/index.js';
import { commitsByTurn } from '../record/history.js';
import { CHECKED_OUT, readNote } from '../record/review-notes.js';
import type { RaisedObjection } from '../schema/types.js';
import { runByHand } from '../seat/trials.js';
import { makeView, type View } from '../turns/view.js';
import { type CodeChange, readChange } from './change.js';
import { type RuleFile, readProjectRules } from './project-rules.js';
import { findSettled, type Settled } from './settled.js';
import { participantsBrief, repeatsBrief, usersBrief } from './text.js';

/** What only the runner knows. */
export interface Briefing {
  /** Why the last attempt did not count. */
  feedback?: string;
  /** False where the agent cannot write under `.git`. */
  commits?: boolean;
  /** True under the runner, which commits the draft and may renumber it. */
  seat?: boolean;
  /** Gives a proof's result in place of running it in the work tree. */
  tryProof?: (trial: Trial) => Promise<TrialResult>;
  /** What the checks gave on this code. Without it they are only named. */
  checks?: { command: string; passed: boolean }[];
  hasDependencies?: boolean;
  /** This start reads one part of a first look. */
  part?: { number: number; of: number; files: string[] };
  /** This start reads the whole after the parts, which raised these. */
  partsFound?: RaisedObjection[];
  /** This start reads what the draft left unread. */
  unread?: string[];
  /** This start only marks which of its own objections repeat earlier ones. */
  repeats?: { earlier: RaisedObjection[]; own: RaisedObjection[] };
}

/** What git tells of the code. Each is absent where the brief has no use for it, or the clone lacks a commit. */
interface CodeFacts {
  whole?: CodeChange;
  /** Since the participant's last turn. */
  since?: CodeChange;
  /** The command that shows what changed in the backlog. */
  backlog?: string;
  flags?: Flag[];
  messages?: string[];
  projectRules?: RuleFile[];
  settled?: Settled[];
}

export interface Facts extends Briefing, View, CodeFacts {
  owed: Objection[];
  /** What each owed objection's proof gives now, by id. */
  results: Map<string, TrialResult>;
}

const MOST_MESSAGES = 100;

/** The messages of the work's commits, oldest first. A turn's counts only if it is not the start of the turn's body. */
async function readMessages(repo: Repo, { dispute }: DueTurn, start: string, tip: string): Promise<string[]> {
  const args = ['rev-list', '--reverse', '--no-merges', `--max-count=${MOST_MESSAGES}`, tip, `^${start}`];
  const commits = await Promise.all(records(git(repo, args)).map((id) => readCommit(repo, id)));
  const isRepeated = ({ message }: Commit) => {
    const number = /^Disput-Turn: (\d+)$/m.exec(message)?.[1];
    const turn = number ? dispute.turns[Number(number)] : undefined;
    const subject = (message.split('\n')[0] as string).toLowerCase().replace(/^\w+(\(.*?\))?: /, '');
    return turn && (!turn.changed || oneLine(turn.body).toLowerCase().includes(subject));
  };
  return commits.flatMap((commit) => (isRepeated(commit) ? [] : commit.message.replace(/^Disput-\w+:.*/gm, '').trim()));
}

async function findBacklogDiff(repo: Repo, from: Commit | undefined, to: Commit | undefined) {
  const [was, now] = await Promise.all([from, to].map((commit) => entryAt(repo, commit?.tree, BACKLOG)));
  if (!from || !to || was?.id === now?.id) return undefined;
  return `git diff --no-ext-diff ${shortId(from.id)} ${shortId(to.id)} -- ${BACKLOG}`;
}

async function readCodeFacts(repo: Repo, due: DueTurn, { seen, firstLook }: View): Promise<CodeFacts> {
  const { head, dispute, config, next } = due;
  const commits = await commitsByTurn(repo, head.id, dispute.name);
  const start = findDiffStart(repo, commits, seen.turns[0]);
  const base = start && (await findCommit(repo, start))?.id;
  if (!base) return {};
  const own = firstLook ? undefined : lastTurnOf(seen, next);
  const baseline = own && findBaseline(repo, commits, own.turn);
  const whole = await readChange(repo, base, head.id, config);
  const since = baseline ? await readChange(repo, baseline, head.id, config, base) : undefined;
  // The round's other turns may have added to the backlog.
  const lastSeen = seen === due.ledger ? head : commits.get(seen.turns.at(-1)?.turn ?? 0);
  const backlog = await findBacklogDiff(repo, commits.get(own?.turn ?? 0), lastSeen);
  if (!roleOf(config, next)?.approves) return { whole, since, backlog };

  const files = whole.files.flatMap(({ path, from }) => (from ? [from, path] : path));
  const projectRules = await readProjectRules(repo, base, files);
  const flags = await findFlags(repo, baseline || base, head);
  if (!firstLook || isPlanning(seen)) return { whole, since, backlog, flags, projectRules };
  // A review's turns are off the branch, and note the commit that was checked out.
  const noted = readNote(seen.turns, CHECKED_OUT);
  const tip = seen.turns[0]?.author ? noted && (await findCommit(repo, noted))?.id : head.id;
  const messages = tip ? await readMessages(repo, due, base, tip) : [];
  return { whole, backlog, flags, projectRules, messages, settled: await findSettled(repo, due, tip || base, files) };
}

/** The prompt for whoever is next. It runs the proofs of what the turn owes, fenced, to show their output. */
export async function makeBrief(repo: Repo, branchState: BranchState, briefing: Briefing = {}): Promise<string> {
  const due = requireDueTurn(branchState);
  const { player, config, dispute } = due;
  if (!player) return plain(usersBrief(due));
  if (briefing.repeats) return plain(repeatsBrief(due, briefing.repeats));
  const view = makeView(due);
  const owed = [...answersOwed(view.seen, player.name), ...rulingsOwed(view.seen, player.name)];
  const code = await readCodeFacts(repo, due, view);
  const { tryProof = (trial) => runByHand(repo, config, trial, { base: code.whole?.repos[0]?.from }) } = briefing;
  const results: Facts['results'] = new Map();
  for (const objection of owed.filter(({ proof }) => proof)) {
    results.set(objection.id, await tryProof(proofTrial(dispute.name, objection, 'later')));
  }
  return plain(participantsBrief(due, player, { ...briefing, ...view, ...code, owed, results }));
}
