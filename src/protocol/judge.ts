import type { Parsed, Problem } from '../base/messages.js';
import { type Change, CONFIG, inDispute, isCode, isTurnFile, TURNS, turnNumber } from '../base/paths.js';
import type { Config, Turn } from '../schema/types.js';
import { ledgerOf } from './ledger.js';
import { boundAsAgent, configFor, roleOf } from './roles.js';
import { author, changedFlag, configChange, format, planning } from './rules/format.js';
import { unanswered, unruled, verdict } from './rules/objections.js';
import { appendOnly, backlog, paths, protectedPaths, userItems, userOnly } from './rules/paths.js';
import { signature } from './rules/signature.js';
import { type Trial, trialsOf } from './rules/trials.js';
import { importOfTurns, next, numbering, oneTurn, turnOrder } from './rules/turn-order.js';
import { trailers } from './seal.js';
import { type Dispute, isUsers, type Rule, type State, type Step, type TurnStep } from './state.js';

/** The rules that judge a readable turn. A new one is a file in rules/, a name here, and an id in `RuleId`. */
const RULES: Rule[] = [
  turnOrder,
  format,
  configChange,
  author,
  planning,
  unanswered,
  unruled,
  verdict,
  next,
  paths,
  backlog,
];

export interface Judgement {
  kind: 'turn' | 'import' | 'ordinary';
  problems: Problem[];
  /** For a turn: its dispute as it stood before, the turn if it is readable, and the config that judged it. */
  dispute?: Dispute;
  turn?: Turn;
  config?: Config;
  /** What is still to be run before the turn is accepted. */
  trials: Trial[];
  /** The key of whoever it claims to be by has signed it. Any other turn is only declared. */
  proven?: boolean;
  step: Step;
}

const NO_CONFIG: Problem = { rule: 'format', message: 'there is no config', file: CONFIG, fix: 'run `disput init`' };
const configOf = ({ config }: State): Parsed<Config> => config ?? { problems: [NO_CONFIG] };

/** The turn files that a commit itself adds or, failing that, what looks like a misnamed one. */
export function addedTurns(changes: Change[]): string[] {
  const added = changes.filter(({ status, merged }) => status === 'added' && !merged).map(({ path }) => path);
  const named = added.filter(isTurnFile);
  return named.length ? named : added.filter((path) => /^[^/]+\.md$/i.test(inDispute(path)?.name ?? ''));
}

/** The dispute that the step plays in: one that is open, or the one that it opens. */
function disputePlayed({ before, after, added, merge }: Step): Dispute | undefined {
  const place = inDispute(added.files[0] ?? '');
  if (before.open.length) return before.open.find(({ name }) => name === place?.dispute) ?? before.open[0];
  const opens = place && added.files.length === 1 && !merge && turnNumber(place.name) === 0;
  const completesAnOrphan = before.orphans.includes(place?.dispute ?? '') && after.open[0]?.last !== 0;
  return opens && !completesAnOrphan ? { name: place.dispute, turns: [], last: -1, problems: [] } : undefined;
}

function judgeTurn(step: Step, dispute: Dispute, byAgent: boolean): Judgement {
  const { changes, added, actor, message } = step;
  const problems = [...oneTurn(step, dispute), ...appendOnly(changes, dispute.name)];
  const reading = added.files.length === 1 && inDispute(added.files[0] ?? '')?.dispute === dispute.name && added.first;
  const turn = reading ? reading.turn : undefined;
  const judgement: Judgement = { kind: 'turn', problems, dispute, turn, trials: [], step };
  if (reading) problems.push(...reading.problems);
  if (actor && byAgent) problems.push(...userOnly(actor, changes, turn));
  if (!turn) return judgement;
  if (message !== undefined) problems.push(...trailers(turn, message));

  const { value: written, problems: badConfig } = configOf(isUsers(turn) ? step.after : step.before);
  const config = written && configFor(dispute.turns[0] ?? turn, written);
  const broken = [...dispute.problems, ...badConfig];
  if (isUsers(turn) && turn.next === 'DONE' && turn.turn > 0) {
    problems.push(...numbering({ turn, dispute }), ...(broken.length ? changedFlag({ ...step, turn }) : []));
    if (config && !broken.length) problems.push(...format(playOf(step, turn, dispute, config)));
    return { ...judgement, config };
  }
  if (!config || broken.length) {
    const fix = 'the record is broken, so only the user\'s `disput decide --done "why"` can follow';
    problems.push(...dispute.problems.map((problem) => ({ ...problem, fix })), ...badConfig);
    return judgement;
  }
  const play = playOf(step, turn, dispute, config);
  problems.push(...RULES.flatMap((rule) => [...rule(play)]));
  return { ...judgement, config, trials: trialsOf(play) };
}

function playOf(step: Step, turn: Turn, dispute: Dispute, config: Config): TurnStep {
  const was = ledgerOf(dispute.turns, config);
  const now = ledgerOf([...dispute.turns, turn], config);
  return { ...step, turn, dispute, config, role: roleOf(config, turn.participant), was, now };
}

function* betweenDisputes(step: Step): Iterable<Problem> {
  const { before, changes, actor } = step;
  if (actor) yield* userOnly(actor, changes);
  yield* appendOnly(changes);
  yield* userItems(step);
  yield* before.config?.problems ?? [];
  const code = changes.filter(({ path }) => isCode(path));
  if (before.config?.value) yield* protectedPaths(code, before.config.value, step.ignoreCase);
}

function judgeContent(step: Step): Judgement {
  const byAgent = boundAsAgent(step.actor, step.before.open.length === 0, step.before.config?.value);
  const dispute = disputePlayed(step);
  if (dispute) return judgeTurn(step, dispute, byAgent);
  const imports = step.changes.some(({ path }) => path.startsWith(`${TURNS}/`));
  const problems = [...(imports ? importOfTurns(step, byAgent) : []), ...(byAgent ? betweenDisputes(step) : [])];
  return { kind: imports ? 'import' : 'ordinary', problems, trials: [], step };
}

/** Judges one commit by every rule seen in files and history, and by the live ones if the step has an actor. */
export function judge(step: Step): Judgement {
  const judgement = judgeContent(step);
  judgement.problems.push(...signature(step));
  return step.signature === 'trusted' ? { ...judgement, proven: true } : judgement;
}
