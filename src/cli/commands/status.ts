import { clip, count, EXIT, formatProblems, indent, oneLine, plain, shellQuote, shortId } from '../../base/messages.js';
import { openRepo } from '../../git/repo.js';
import { countTurns } from '../../protocol/ledger.js';
import { readStatus, type Status } from '../../runner/status.js';
import { colors, command, note, print, printJson, warn } from '../command.js';

type Outline = NonNullable<Status['last']>;

/** The most lines of one list, and of one text's characters, so that the whole fits a screen. */
const MOST = 5;

const cut = (text: string, most = 100): string => clip(oneLine(plain(text)), most);

function listed(title: string, lines: string[], most = MOST, rest = 'disput status --json'): string[] {
  if (lines.length === 0) return [];
  const more = lines.length > most ? [`and ${lines.length - most} more: ${rest}`] : [];
  return [`${title}:`, ...[...lines.slice(0, most), ...more].map((line) => `  ${line}`)];
}

function standing({ outcome, turn, next, question, landed }: Outline): string {
  if (outcome !== 'open')
    return `${outcome} after ${countTurns(turn)}${landed ? `, landed as ${shortId(landed)}` : ''}`;
  return next === 'USER' ? `waits for you${question ? `: ${cut(question, 60)}` : ''}` : `open, ${next} is next`;
}

/** A question can have several lines: a plan, or what each round found. */
function questionLines(question: string | null): string[] {
  const [first, ...rest] = question?.trim().split('\n') ?? [];
  if (!first) return [];
  const more = rest.length > MOST ? ['  the rest: disput status --json'] : [];
  return [`to decide: ${cut(first, 300)}`, ...rest.slice(0, MOST).map((line) => `  ${cut(line, 116)}`), ...more];
}

function reviewLines({ review, landable }: Status): string[] {
  if (!review) return [];
  const waits = review.outcome === 'open' && review.next === 'USER';
  const why = review.merged ? 'it is merged already' : 'the work has changed since';
  const since = review.outcome === 'approved' && !landable ? `, and ${why}` : '';
  const how = waits ? 'waits for you' : standing(review);
  return [`review: "${cut(review.task ?? review.dispute, 50)}", ${how}${since}`, ...questionLines(review.question)];
}

function objectionLine({ id, severity, state, by, to, title = '', detail }: Status['objections'][number]): string {
  const line = `${id} ${severity}, ${state} (${by} to ${to}): ${cut(title, 60)}`;
  return detail ? `${line}\n${indent(plain(detail).trim(), '    │ ')}` : line;
}

function headline({ branch, dispute, task, turn, next, state, last, question, defaultBranch }: Status): string[] {
  const place = branch ?? 'detached HEAD';
  if (!dispute) {
    return [
      `${place}: idle`,
      ...(defaultBranch
        ? ['this is the default branch: `disput review` judges your work as it is, and a task needs a new branch']
        : []),
      ...(last ? [`last dispute: "${cut(last.task ?? last.dispute, 60)}", ${standing(last)}`] : []),
    ];
  }
  const who = next === 'USER' ? 'it waits for you' : `${next} is next${state === 'waiting' ? ', by hand' : ''}`;
  return [
    `${place}: "${cut(task ?? '', 70)}" (${dispute})`,
    `turn ${turn} is played, and ${who}`,
    ...questionLines(question),
  ];
}

function runnerLines(status: Status): string[] {
  const { runner, otherRunners } = status;
  const others = otherRunners.map((other) => {
    const { resume } = other;
    return `${other.branch}: ${other.alive ? 'playing' : 'killed'}, in ${other.worktree}${resume ? `; resume: ${resume}` : ''}`;
  });
  if (!runner) return [];
  const { alive, pid, branch, at, message, log, resume, seats, reason } = runner;
  // Somebody has ended the dispute that it was cut short in.
  if (!alive && !resume && !status.dispute && status.branch === branch && reason !== 'done') return [];
  const doing = alive
    ? `playing ${branch} since ${at} (process ${pid})`
    : `stopped on ${branch} at ${at}: ${cut(message)}`;
  return [
    `runner: ${doing}`,
    `  log: ${log}`,
    ...(resume ? seats.map((seat) => `  partial work: ${seat}`) : []),
    ...(resume ? [`  resume: ${resume}`] : []),
    ...listed('other runners', others, 2),
  ];
}

function queueHeading({ dispute, queued, branch, runner, otherRunners }: Status): string {
  if (!dispute) return 'queued, and never played';
  if (queued[0]?.waits) return 'queued, for the turn of your next `disput decide`';
  const isPlaying = [runner, ...otherRunners].some((each) => each?.alive && each.branch === branch);
  return isPlaying
    ? 'queued, for the end of this turn or round'
    : 'queued, to be played first at the next `disput run`';
}

function statusLines(summary: Status): string[] {
  const { objections, review, queued, backlog, rescued, branches, hooks, configured } = summary;
  const pending = (review?.outcome === 'open' ? review.objections : objections).filter(
    ({ state }) => state !== 'closed',
  );
  const texts = queued.map(({ text, next }) => `"${cut(text, 90)}"${next ? `, then ${next}` : ''}`);
  const items = backlog.decisions.map((text, index) => `${index + 1}. ${cut(text)}`);
  const rescues = rescued.map(({ what, restore }) => `${cut(what, 60)}: ${restore}`);
  const others = branches.map((other) => `${other.branch}: ${standing(other)}`);
  return [
    ...headline(summary),
    ...reviewLines(summary),
    ...listed('objections not closed', pending.map(objectionLine), MOST, 'disput log'),
    ...listed(queueHeading(summary), texts, 3),
    ...listed('decisions in the backlog (disput decide --item N "...")', items, 3),
    ...(backlog.work ? [`backlog: ${count(backlog.work, 'item')} of work`] : []),
    ...runnerLines(summary),
    ...listed('rescued work', rescues, 2),
    ...listed('other branches', others),
    ...(configured && !summary.seat ? [`hooks: ${hooks ? 'live' : 'NOT live'}`] : []),
  ];
}

function suggestForIdle(status: Status): string {
  const { review, landable, backlog, branches, defaultBranch, configured, last, runner, branch } = status;
  if (review?.outcome === 'open') return review.next === 'USER' ? 'disput decide "your decision"' : 'disput review';
  if (landable) return 'disput land';
  if (backlog.decisions.length && !backlog.work) return 'disput decide --item 1 "your decision"';
  const asking = branches.find((other) => other.next === 'USER');
  if (asking) {
    const go = asking.worktree ? `cd ${shellQuote(asking.worktree)}` : `git switch ${shellQuote(asking.branch)}`;
    return `${go} && disput decide`;
  }
  if (defaultBranch) return defaultBranch.hasWork ? 'disput review' : `git switch -c ${defaultBranch.newBranch}`;
  if (review?.merged) return 'disput log';
  if (review || !configured) return 'disput review';
  if (backlog.work) return 'disput run';
  return last && runner?.branch === branch ? 'disput log' : 'disput run "the task"';
}

/** The command to type next. */
export function suggestNext(status: Status): string {
  const { hooks, configured, problems, state, next, runner, otherRunners, branch, review, landable } = status;
  if (status.seat) return 'disput brief && disput turn';
  const isReviewing = review?.outcome === 'open' || landable;
  if (!hooks && configured && !(review && isReviewing)) return 'disput init';
  if (runner?.alive && runner.branch === branch) return `tail -f ${shellQuote(runner.log)}`;
  if (problems.length) return 'disput decide --done "why"';
  const runners = [...(runner ? [runner] : []), ...otherRunners];
  const isFree = state === 'idle' && !isReviewing;
  const [resume] = runners.flatMap((each) => ((isFree || each.branch === branch) && each.resume) || []);
  const [queued] = status.queued;
  if (queued && !queued.waits) return resume ?? 'disput run';
  if (queued && state === 'idle') return 'disput run "what you had queued"';
  if (next === 'USER') return 'disput decide "your decision"';
  if (state === 'waiting') return 'disput brief && disput turn';
  if (resume) return resume;
  if (state === 'playing') return 'disput run';
  const elsewhere = isFree && runners.find(({ alive }) => alive);
  return elsewhere ? `tail -f ${shellQuote(elsewhere.log)}` : suggestForIdle(status);
}

export const statusCommand = command(
  'status',
  'say who plays next, what is not closed, and what happened while you were away',
  'disput status',
  'disput status --json',
)
  .option('--json', 'print JSON')
  .action(async ({ json }: { json?: boolean }) => {
    const summary = await readStatus(openRepo());
    const suggestion = suggestNext(summary);
    if (summary.problems.length) process.exitCode = EXIT.broken;
    if (json) return printJson({ ...summary, suggestion });
    if (summary.problems.length) note(formatProblems(summary.problems));
    for (const warning of summary.warnings) warn(warning);
    print(statusLines(summary).join('\n'));
    process.stdout.write(`next: ${colors.bold(plain(suggestion))}\n`);
  });
