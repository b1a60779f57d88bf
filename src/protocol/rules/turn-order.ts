import { pad, turnFile } from '../../base/paths.js';
import type { Problem } from '../../base/problem.js';
import type { Turn } from '../../schema/types.js';
import { mayPlay } from '../actor.js';
import { isAuthors } from '../review.js';
import { namesOf, participantNamed } from '../roles.js';
import type { Dispute } from '../state.js';
import { isUsers, placeOf, type TurnStep } from '../step.js';

const at = (turn: Turn, key: string, message: string, fix: string): Problem => ({
  rule: 'turn-order',
  message,
  ...placeOf(turn, key),
  fix,
});

/** The part of the rule that needs no config. */
export function* numbering({ turn, dispute }: { turn: Turn; dispute: Dispute }): Iterable<Problem> {
  const number = dispute.last + 1;
  const file = turnFile(dispute.name, number, turn.participant);
  if (turn.turn !== number) {
    yield at(turn, 'turn', `this is turn ${number}, not ${turn.turn}`, 'run `disput turn` to renumber the draft');
  }
  if (turn.file !== file) yield at(turn, 'turn', `turn ${pad(number)} has the wrong file name`, `rename it to ${file}`);
  if (isUsers(turn) && turn.role !== 'user') yield at(turn, 'role', 'the user has no other role', 'write `role: user`');
}

export function* turnOrder(play: TurnStep): Iterable<Problem> {
  const { turn, was, config, actor } = play;
  yield* numbering(play);
  if (isUsers(turn)) return;
  const due = was.turns.at(-1)?.next;
  const player = participantNamed(config, turn.participant);
  if (!due) {
    yield at(turn, 'participant', "turn 0 is the user's", 'open the dispute with `disput start "task"`');
  } else if (!player) {
    const fix = `write one of: ${namesOf(config.participants)}`;
    yield at(turn, 'participant', `${turn.participant} is not a participant`, fix);
  } else if (due !== player.name) {
    const fix = due === 'USER' ? 'wait for the user\'s `disput decide "..."`' : `wait until ${due} has played`;
    yield at(turn, 'participant', `it is ${due === 'USER' ? 'the user' : due}'s turn, not ${player.name}'s`, fix);
  }
  if (player && turn.role !== player.role) {
    yield at(turn, 'role', `${player.name} does not play ${turn.role}`, `write \`role: ${player.role}\``);
  }
  if (player && actor && !isAuthors(turn, was.turns[0]) && !mayPlay(actor, player)) {
    const who = actor.participant ?? `an agent (${actor.marker} is set)`;
    const fix = `leave the turn to ${player.name}: whoever starts that agent sets DISPUT_PARTICIPANT=${player.name}`;
    yield at(turn, 'participant', `${who} may not play ${player.name}'s turn`, fix);
  }
}
