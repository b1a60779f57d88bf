// The runner's events in words, for the terminal, the log and the demo.

import type { Usage } from '../../agents/adapter.js';
import { dollars, EXIT, formatProblems, indent, oneLine, shellQuote, shortId } from '../../base/messages.js';
import { shortName } from '../../git/refs.js';
import { listMoves } from '../../protocol/ledger.js';
import { describeFlaky } from '../../protocol/rules/trials.js';
import type { ItemResult } from '../../runner/backlog/item-disputes.js';
import type { RunOfAll } from '../../runner/backlog/run-all.js';
import type { Result } from '../../runner/dispute.js';
import type { Activity, RunEvent, Stop } from '../../runner/events.js';
import type { TurnFields } from '../../schema/types.js';
import { alignColumns, note, print } from '../command.js';

// What `run` prints when it stops.

export function printStop({ message, fix, exitCode }: Stop): void {
  const text = `${message}${fix ? `\n${indent(fix)}` : ''}`;
  if (exitCode === EXIT.ok || exitCode === EXIT.waiting) print(text);
  else note(`disput: ${text}`);
}

export function printResult({ stop, usage }: Result): void {
  if (usage.incomplete || usage.usd !== undefined) note(`this run: ${describeUsage(usage)}`);
  printStop(stop);
}

const OUTCOMES: Partial<Record<Stop['reason'], string>> = {
  user: 'waiting for you',
  'by-hand': 'waiting for a turn by hand',
  elsewhere: 'waiting for another runner',
  'in-the-way': 'waiting for a file of yours',
  claimed: 'claimed by another machine',
  outage: 'provider down',
  broken: 'broke a rule',
  attempts: 'out of attempts',
  login: 'login failed',
  quota: 'out of quota',
  budget: 'over budget',
};

function cellsOf({ task, branch, stop, turns, usage, unread }: ItemResult): string[] {
  const finished = usage ? 'approved' : `${stop?.message} earlier`;
  const reached = stop && (stop.reason === 'done' ? finished : (OUTCOMES[stop.reason] ?? stop.reason));
  const outcome = reached ?? (branch ? 'played by another runner' : unread ? 'not reached' : 'not started');
  return [
    branch ? shortName(branch) : `(${oneLine(task).slice(0, 40)})`,
    outcome,
    `${turns ?? '-'}`,
    usage ? describeCost(usage) : '-',
  ];
}

export function printRunOfAll({ rows, usage, cut }: RunOfAll): void {
  for (const { branch, stop } of rows) {
    if (!branch || !stop || stop.reason === 'done' || stop === cut) continue;
    const fix = `go there with: git switch ${shellQuote(shortName(branch))}\n${stop.fix ?? ''}`;
    print(`${shortName(branch)}: ${stop.message}\n${indent(fix)}\n`);
  }
  if (cut) printStop(cut);
  if (rows.length === 0) {
    print('the backlog has no unticked work');
    return;
  }
  note(`this run: ${describeUsage(usage)}`);
  const table = [['branch', 'outcome', 'turns', 'cost'], ...rows.map(cellsOf)];
  print(alignColumns(table).join('\n'));
}

/** A live line's title. */
export function describeActivity(activity: Activity & Pick<RunEvent, 'round'>): string {
  switch (activity.doing) {
    case 'attempt': {
      const { turn, participant, role, attempt, attempts, round } = activity;
      return `${round ? 'round' : `turn ${turn}`}: ${participant} (${role})${attempt > 1 ? `, attempt ${attempt} of ${attempts}` : ''}`;
    }
    case 'commit':
      return `committing ${activity.participant}'s turn`;
    case 'wait':
      return `waiting ${activity.seconds} s for ${activity.participant}'s ${activity.cause === 'quota' ? 'quota' : 'provider'}`;
    case 'setup':
      return `setup${activity.participant ? ` for ${activity.participant}` : ''}: ${activity.command}`;
    case 'check':
      return `running ${activity.command}`;
  }
}

export const describeTurn = (turn: TurnFields): string =>
  [
    ...(turn.changed ? ['changed the code'] : []),
    ...listMoves(turn).map(({ id, says, title }) =>
      says === 'raised' ? `raised ${id} "${oneLine(title ?? '')}"` : `${id} ${says}`,
    ),
    ...(turn.verdict === 'approve' ? ['approved'] : []),
    `next: ${turn.next}`,
  ].join(', ');

function describeCost({ usd, incomplete }: Usage): string {
  if (usd === undefined) return 'unknown';
  return `${dollars(usd)}${incomplete ? ' + unknown' : ''}`;
}

function describeUsage(usage: Usage): string {
  const { inputTokens, outputTokens } = usage;
  const told = inputTokens !== undefined || outputTokens !== undefined;
  return `tokens ${told ? `${inputTokens ?? '?'} in, ${outputTokens ?? '?'} out` : 'unknown'}; cost ${describeCost(usage)}`;
}

function describeStart(activity: Activity): string | undefined {
  if (activity.doing === 'attempt' || activity.doing === 'setup') return describeActivity(activity);
  if (activity.doing !== 'wait') return undefined;
  const { participant, cause, seconds, detail } = activity;
  const trouble = cause === 'quota' ? 'is at a quota or rate limit' : 'cannot reach its provider';
  return `${participant} ${trouble}, so the runner waits ${seconds} s: ${detail}`;
}

/** The lines of a round's approvers are mixed, so each says whose it is. */
const underAttempt = ({ round, participant }: RunEvent & { participant: string }, text: string) =>
  indent(round && !text.startsWith(`${participant} `) ? `${participant}: ${text}` : text);

function describeProgress(event: RunEvent): string | undefined {
  switch (event.type) {
    case 'hooks-installed':
      return [`${event.fault}; installed them again`, ...event.notes].join('\n');
    case 'worktree-ready':
      return `playing on ${event.branch} in ${shellQuote(event.worktree)}`;
    case 'item-started':
      return `${event.branch}: ${oneLine(event.task)}`;
    case 'item-stopped':
      return `${event.branch}: ${event.message}`;
    case 'dispute-opened':
      return `opened ${event.dispute}: ${oneLine(event.task)}`;
    case 'resuming':
      return `going on with turn ${event.turn}, as an earlier run left it`;
    case 'activity-started':
      return describeStart(event);
    case 'refusal':
      return underAttempt(event, event.text);
    case 'fallback':
      return `${event.participant} falls back from ${event.from} to ${event.to}: ${event.why}`;
    case 'attempt-failed':
      return underAttempt(event, event.feedback);
    case 'turn-accepted': {
      const whose = event.round ? `turn ${event.turn.turn}, ${event.turn.participant}: ` : '';
      return `  ${whose}${describeTurn(event.turn)} (${event.seconds} s; ${describeUsage(event.usage)})`;
    }
    case 'decision-played':
      return `turn ${event.turn}: your queued decision: ${oneLine(event.text)}`;
    case 'landed':
      return `${event.branch}: landed as ${shortId(event.commit)} ${oneLine(event.subject)}`;
    case 'pushed':
      return `pushed ${shortId(event.commit)} to ${event.remote}`;
    case 'followed':
      return `followed ${event.remote} to ${shortId(event.commit)}${event.rescue ? `; another machine was first, and the turn played here is kept as ${event.rescue}` : ''}`;
    case 'waiting-for-remote':
      return `waiting for a turn on ${event.branch} from another machine`;
    case 'set-aside':
      return `set aside what ${event.participant} left uncommitted; to get it back: ${event.restore}`;
    case 'rule-broken':
      return formatProblems(event.problems);
    default:
      return undefined;
  }
}

/** The line for an event, if it gets one. */
export function describeEvent(event: RunEvent): { text: string; warning?: true } | undefined {
  if (event.type === 'warning') return { text: event.message, warning: true };
  if (event.type === 'check-flaky') return { text: describeFlaky(event.command, event.failures), warning: true };
  if (event.type === 'push-refused')
    return { text: `the fence refused ${event.participant}'s \`${event.command}\``, warning: true };
  const text = describeProgress(event);
  return text === undefined ? undefined : { text };
}
