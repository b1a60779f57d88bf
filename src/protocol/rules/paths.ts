import type { Change } from '../../base/paths.js';
import { BACKLOG, inDispute, isCode, isProof, isRecord } from '../../base/paths.js';
import type { Problem } from '../../base/problem.js';
import { shellQuote } from '../../base/text.js';
import type { Config } from '../../schema/types.js';
import { matcher } from '../globs.js';
import { listProofs } from '../ledger.js';
import { isPlanning } from '../plan.js';
import { isAuthors } from '../review.js';
import { isUsers, type TurnStep } from '../step.js';

function refuse({ path, status }: Change, why: string, instead: string): Problem {
  const quoted = shellQuote(path);
  const undo = status === 'added' ? `git rm --cached -- ${quoted}` : `git checkout HEAD -- ${quoted}`;
  return { rule: 'paths', message: `${path} ${why}`, fix: `take it out with \`${undo}\`; ${instead}` };
}

/** The new files that are protected only where letter case is ignored, as `.ENV` is by `.env`. */
export function listCaseTwins(changes: Change[], { guardrails }: Config): Change[] {
  const [loosely, exactly] = [
    matcher(guardrails.protected_paths, { ignoreCase: true }),
    matcher(guardrails.protected_paths),
  ];
  return changes.filter(({ path, status }) => status === 'added' && isCode(path) && loosely(path) && !exactly(path));
}

export function protectedPaths(changes: Change[], config: Config, ignoreCase = false): Problem[] {
  if (changes.length === 0) return [];
  const isProtected = matcher(config.guardrails.protected_paths);
  const ask = 'only the user may change it, so ask them';
  return [
    ...changes.filter(({ path }) => isProtected(path)).map((change) => refuse(change, 'is protected', ask)),
    ...(ignoreCase ? listCaseTwins(changes, config) : []).map((change) =>
      refuse(change, 'is protected, since file names ignore letter case here', ask),
    ),
  ];
}

function isOwnPaper({ path, status }: Change, { turn, dispute }: TurnStep): boolean {
  if (path === turn.file || path === BACKLOG) return true;
  const proves = listProofs(turn).length > 0;
  return proves && status === 'added' && isProof(path) && inDispute(path)?.dispute === dispute.name;
}

export function* paths(play: TurnStep): Iterable<Problem> {
  const { turn, role, changes, config, was } = play;
  const code = changes.filter(({ path }) => isCode(path));
  if (isUsers(turn) && turn.turn === 0) {
    yield* code.map((change) => refuse(change, 'is outside .disput/', 'commit it before turn 0'));
  }
  if (!role) return;
  if (!isAuthors(turn, was.turns[0])) yield* protectedPaths(code, config, play.ignoreCase);
  if (role.writes && isPlanning(was)) {
    yield* code.map((change) =>
      refuse(change, 'is code, and no plan is agreed yet', "write the plan in the turn's body"),
    );
  }
  const mayWrite = matcher(code.length ? (role.writes ?? []) : []);
  for (const change of code.filter(({ path }) => !mayWrite(path))) {
    yield role.writes
      ? refuse(
          change,
          `is outside what ${turn.role} writes (${role.writes.join(', ')})`,
          'ask the user if it must change',
        )
      : refuse(change, `is code, and ${turn.role} writes none`, 'raise an objection instead');
  }
  for (const change of changes) {
    // Changing or removing the record is the matter of `append-only`.
    if (isCode(change.path) || (isRecord(change.path) && change.status !== 'added')) continue;
    if (!isOwnPaper(change, play)) {
      const instead = 'under .disput/ a participant writes their turn, the backlog, and their new proofs';
      yield refuse(change, `is not ${turn.participant}'s to change`, instead);
    } else if (!change.regular) {
      yield refuse(change, 'is not a regular file', 'write a plain file');
    }
  }
}
