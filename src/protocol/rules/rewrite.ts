import { type Problem, shellQuote } from '../../base/messages.js';
import { MERGE_HINT } from './turn-order.js';

/** An agent under the runner moves no branch but the dispute's, and that one only by its turn. */
export function* ownTurnOnly({ ref, kind, open }: Omit<Move, 'byAgent'>, playing: string): Iterable<Problem> {
  const name = (branch: string) => branch.replace('refs/heads/', '');
  if (ref !== playing) {
    const message = `under the runner an agent may not touch the branch ${name(ref)}`;
    yield { rule: 'rewrite', message, fix: `play your turn on ${name(playing)}` };
  } else if (kind === 'delete' || !open) {
    const message = `under the runner an agent moves ${name(ref)} only by its one turn`;
    yield { rule: 'rewrite', message, fix: 'leave the branch as it is, and exit once your turn is committed' };
  }
}

interface Push {
  /** Whether the rules for agents hold here. */
  byAgent: boolean;
  /** It comes from `disput push`. */
  shared: boolean;
  /** The refs being pushed that have an open dispute. */
  open: { ref: string; dispute: string }[];
}

export function push({ byAgent, shared, open }: Push): Problem[] {
  if (byAgent)
    return [{ rule: 'push', message: 'an agent may not push', fix: 'commit, and leave the push to a person' }];
  return (shared ? [] : open).map(({ ref, dispute }) => ({
    rule: 'push',
    message: `${ref} has the open dispute ${dispute}`,
    fix: 'finish it first, or share it as it is with `disput push`',
  }));
}

/** A ref update, with what git says of its two ends. */
export interface Move {
  ref: string;
  kind: 'create' | 'forward' | 'rewind' | 'delete';
  /** The dispute that is open at the ref's present value. */
  open?: string;
  /** Whether the rules for agents hold here. */
  byAgent: boolean;
  /** For a deletion: another branch keeps the commits. */
  heldElsewhere?: boolean;
  /** For a deletion: the branch that may be about to take this one's name. */
  successor?: string;
  /** The new value is the branch's upstream. */
  toUpstream?: boolean;
  /** For a tag: the branch that has the same name. */
  hides?: string;
}

const END = 'the user can end it first: disput decide --done "why"';

export function* rewrite(move: Move): Iterable<Problem> {
  const { ref, kind, open, byAgent, heldElsewhere, successor, toUpstream, hides } = move;
  const name = ref.replace(/^refs\/(heads|tags)\//, '');
  const refuse = (message: string, fix: string): Problem => ({ rule: 'rewrite', message, fix });
  if (!ref.startsWith('refs/heads/')) {
    // A record is replayed before anything rests on it, so an agent may fetch one.
    if (!byAgent || (kind === 'create' && ref.startsWith('refs/disput/records/'))) return;
    if (/^refs\/(replace|disput)\//.test(ref)) yield refuse(`an agent may not write ${ref}`, 'leave that to a person');
    else if (ref.startsWith('refs/tags/') && kind !== 'create')
      yield refuse(`an agent may not move or delete the tag ${name}`, 'make a new tag');
    else if (hides)
      yield refuse(`the tag ${name} would hide ${hides}`, 'choose another name, or fetch with `--no-tags`');
  } else if (kind === 'delete' && !heldElsewhere) {
    const fix = successor
      ? `to move it forward instead: git branch -f ${shellQuote(name)} ${shellQuote(successor)}`
      : END;
    if (open) yield refuse(`${name} is the last branch that holds the open dispute ${open}`, fix);
    else if (byAgent) yield refuse(`an agent may not delete ${name}, which is not merged`, 'leave that to a person');
  } else if (kind === 'rewind') {
    if (open && (byAgent || !toUpstream)) {
      const fix = `correct an earlier turn in a new one; ${MERGE_HINT}\n${END}`;
      yield refuse(`${name} has the open dispute ${open}, and only moves forward`, fix);
    } else if (byAgent) yield refuse(`an agent may not rewind or rewrite ${name}`, 'add a new commit, or `git revert`');
  }
}
