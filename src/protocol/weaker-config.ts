// Whether a dispute was played under a config that asks for less than another.
import type { Check, Config, Participant } from '../schema/types.js';
import { approvers, participantNamed } from './roles.js';

/** What decides who really judges. A key is no part of it, so that rotating one voids no record. */
function describeApprover(config: Config | undefined, name: string): string | undefined {
  const participant = config && approvers(config).find((each) => each.name === name);
  if (!participant) return undefined;
  const { agent, command, acp, model, args, env, fallback, role } = participant;
  return JSON.stringify([agent, command, acp, model, args, env, fallback, config.roles[role]?.instructions?.trim()]);
}

export const EFFORTS = ['low', 'medium', 'high', 'max'];

function readsAsClosely(played: Config, wanted: Config, name: string): boolean {
  const [found, asked] = [played, wanted].map((config) => participantNamed(config, name));
  const rank = (participant?: Participant) => EFFORTS.indexOf(participant?.effort ?? 'medium');
  return asked !== undefined && rank(found) >= rank(asked) && (found?.parts ?? 1) >= (asked.parts ?? 1);
}

const runsAsOften = (played: Check, wanted: Check): boolean =>
  played.run === wanted.run &&
  (played.retries ?? 0) <= (wanted.retries ?? 0) &&
  (!played.paths || JSON.stringify(played.paths) === JSON.stringify(wanted.paths));

/**
 * What `wanted` demands and `played` lacks. An approver may be set up as in `earlier`, the config where the dispute
 * forked, so that a new model or new instructions do not void the work that is under way.
 */
export function* listWeaknesses(played: Config, wanted: Config, earlier?: Config): Iterable<string> {
  for (const { name } of approvers(wanted)) {
    const found = describeApprover(played, name);
    if (!found) yield `without the approver ${name}`;
    else if (![wanted, earlier].some((config) => describeApprover(config, name) === found)) {
      yield `with another program, model or instructions for ${name}`;
    } else if (![wanted, earlier].some((config) => config && readsAsClosely(played, config, name))) {
      yield `with less effort or fewer parts for ${name}`;
    }
  }
  // Order counts in a list of globs, since one that starts with `!` takes paths out.
  const ignored = (config?: Config) => config?.review?.ignore?.join(', ');
  if (ignored(played) && ![wanted, earlier].map(ignored).includes(ignored(played))) {
    yield `with other files ignored (${ignored(played)})`;
  }
  for (const check of wanted.checks) {
    if (!played.checks.some((each) => runsAsOften(each, check))) yield `without the check \`${check.run}\``;
  }
}
