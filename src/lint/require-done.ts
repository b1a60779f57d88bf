import { listOf, type Problem, shortId } from '../base/messages.js';
import { pad, TURNS, turnFile } from '../base/paths.js';
import { isAncestor, mergeBase, revList } from '../git/refs.js';
import { listCarried, takenBack } from '../git/remerge.js';
import { type Repo, readCommit } from '../git/repo.js';
import { approvers } from '../protocol/roles.js';
import { isUsers, type State } from '../protocol/state.js';
import type { Findings, Replayed } from '../record/replay.js';
import { listGated } from '../record/same-change.js';
import type { Config } from '../schema/types.js';
import { coverLanded, type LandedRecord } from './landed.js';
import { findOpeningBase, type Line, type ReplayedRange, reportOn } from './report.js';

/** The commands that get the code of a range through the gate. `fork` is the merge base of its two ends. */
export async function wordAdvice(repo: Repo, range: ReplayedRange, fork: string | undefined): Promise<string> {
  const { from, to, commits, isGated } = range;
  if (!from || !fork) return 'no review can cover a first commit: begin the range at a commit of this branch';
  const review = `disput review --base ${shortId(from.id)} && disput land`;
  const isFaulty = [...commits.values()].some(({ problems }) => problems.some(({ rule }) => rule !== 'signature'));
  const changes = await listGated(repo, isGated, to.tree, (await readCommit(repo, fork)).tree);
  if (changes.length && !isFaulty) {
    const { turn } = commits.get(to.id) ?? {};
    // `land` takes an approved dispute at the tip before it takes a review.
    return `have the branch reviewed: ${turn?.next === 'DONE' && !isUsers(turn) ? 'disput land && ' : ''}${review}`;
  }
  const commands = [
    `git switch -c again-${to.id.slice(0, 7)} ${shortId(fork)}`,
    `git restore --source=${shortId(to.id)} --staged --worktree -- :/ ':(top,exclude)${TURNS}'`,
    changes.length ? review : 'git commit --allow-empty -m "Keep what needs no review"',
  ];
  return `no later commit can mend this, so take the files to a new branch: ${commands.join(' && ')}`;
}

const rule = 'require-done';

export const stillOpen = ({ open }: State): Problem[] =>
  open.map(({ name, last, turns }) => ({
    rule,
    message: `the dispute ${name} is still open, at turn ${pad(last)}`,
    file: turns.at(-1)?.file ?? turnFile(name, 0, 'user'),
    fix: 'play it to its end: `disput status` says who is next',
  }));

/** The commits of the range that turn 0's `base` put before the approvers. */
async function underReview(repo: Repo, { from, commits }: ReplayedRange, { turn, commit }: Replayed) {
  const base = await findOpeningBase(repo, turn);
  if (!base) return [];
  const fork = from && mergeBase(repo, from.id, commit.id);
  const unseen = fork && !isAncestor(repo, fork, base) ? takenBack(repo, base, fork, commit.tree) : [];
  const earlier = revList(repo, commit.id, `^${base}`, ...(from ? [`^${from.id}`] : []));
  return earlier
    .flatMap((id) => commits.get(id) ?? [])
    .filter(({ code }) => !code.some((path) => unseen.includes(path)));
}

/** Wherever a dispute forked, and whatever its own config was, an approver who has a key must have signed its approval. */
function findUnsignedApprovals({ keys }: ReplayedRange, line: Line): Problem[] {
  const { commit, dispute } = line.at(-1) as Replayed;
  const trusted = keys.get(commit.id);
  const approves = (name: string) => {
    const last = line.findLast(({ turn }) => turn?.participant === name);
    return last?.turn?.verdict === 'approve' && (last.proven || !keys.has(last.commit.id));
  };
  return (trusted && 'roles' in trusted ? approvers(trusted as Config) : [])
    .filter(({ name, key }) => key && !approves(name))
    .map(({ name }) => ({
      rule: 'signature',
      message: `the dispute ${dispute} lacks the signed approval of ${name}, whom the start of the range requires`,
      commit: commit.id,
      fix: 'play it under the config at the start of the range',
    }));
}

/** What the forge's merge is still to do, where the end of the range lacks its start. */
export function findCarried(repo: Repo, { from, to, isGated }: ReplayedRange, fork: string | undefined): Problem[] {
  const paths = from && fork && fork !== from.id && fork !== to.id ? listCarried(repo, from.id, to.id, isGated) : [];
  if (!from || paths.length === 0) return [];
  const start = shortId(from.id);
  const message = `a merge with ${start} would carry an edit of an exempt file into ${listOf(paths)}`;
  const fix = `have that merge reviewed: git merge --no-edit ${start} && disput review --base ${start} && disput land`;
  return [{ rule, message, file: paths[0], fix }];
}

function whatChanges({ commit, warnings }: Replayed, code: string[]): string {
  if (commit.parents.length > 1) return `this merge adds a change of its own to ${listOf(code)}`;
  return `this commit${warnings.length ? ', which is not replayable,' : ''} changes ${listOf(code)}`;
}

/** Refuses each change of code in the range that no approved dispute covers. `lines` go back to their turn 0. */
export async function unapproved(
  repo: Repo,
  range: ReplayedRange,
  lines: Line[],
  records: LandedRecord[],
  end: State,
  fix: string,
): Promise<Findings> {
  const left = new Set([...range.commits.values()].filter(({ code }) => code.some(range.isGated)));
  const reports = lines.map((line) => ({ line, ...reportOn(line) }));
  const unsigned = reports.flatMap(({ line, outcome }) =>
    outcome === 'approved' ? findUnsignedApprovals(range, line) : [],
  );
  for (const { line, name, outcome } of reports) {
    // A dispute that is open at the end is refused for that, and its code needs no second word.
    if (outcome !== 'approved' && !(outcome === 'open' && end.open.some((open) => open.name === name))) continue;
    for (const each of [...line, ...(await underReview(repo, range, line[0]))]) left.delete(each);
  }
  const landed = await coverLanded(repo, range, records, left, fix);
  const problems = [...unsigned, ...landed.problems];
  for (const { line, name, outcome, commit } of reports) {
    const code = [...new Set(line.filter((each) => left.delete(each)).flatMap(({ code }) => code))].filter(
      range.isGated,
    );
    if (code.length === 0) continue;
    const [fault] = line.flatMap(({ problems }) => problems);
    const why = {
      'ended by the user': 'was ended by the user',
      broken: fault
        ? `breaks the rule ${fault.rule} at ${shortId(fault.commit ?? '')}`
        : 'cannot be replayed from turn 0',
    }[outcome as string];
    const message = `the dispute ${name} ${why ?? 'was never finished'}, so its changes to ${listOf(code)} lack approval`;
    problems.push({ rule, message, file: line.at(-1)?.turn?.file, commit, fix });
  }
  for (const each of left) {
    const code = each.code.filter(range.isGated);
    const message = `${whatChanges(each, code)}, outside any approved dispute`;
    problems.push({ rule, message, file: code[0], commit: each.commit.id, fix });
  }
  return { problems, warnings: landed.warnings };
}
