import type { Problem } from '../../base/messages.js';
import { folderOf, inDispute, isTurnFile, pad, turnFile } from '../../base/paths.js';
import type { Turn } from '../../schema/types.js';
import { rightNext } from '../next.js';
import { isAuthors, mayPlay, namesOf, participantNamed } from '../roles.js';
import { asksForHelp, type Dispute, isUsers, placeOf, type Step, type TurnStep } from '../state.js';

export function* next({ turn, now, config, role }: TurnStep): Iterable<Problem> {
  const place = () => placeOf(turn, 'next');
  if (isUsers(turn)) {
    if (participantNamed(config, turn.next)) return;
    const fix = `write one of: ${namesOf(config.participants)}${turn.turn > 0 ? ', DONE' : ''}`;
    yield { rule: 'next', message: `the user's turn ${turn.turn} cannot say "next: ${turn.next}"`, ...place(), fix };
    return;
  }
  const right = role && rightNext(now, config);
  if (!right || turn.next === right.next) return;
  if (!asksForHelp(turn)) {
    const message = `"next" is ${turn.next}, but must be ${right.next}: ${right.why}`;
    const fix = `write \`next: ${right.next}\`, or let \`disput turn --finish\` fill it in`;
    yield { rule: 'next', message, ...place(), fix };
  } else if (!turn.question) {
    const fix = `add \`question: "what the user must decide"\`, or write \`next: ${right.next}\``;
    yield { rule: 'format', message: '"next: USER" needs a question', ...place(), fix };
  }
}

export const MERGE_HINT =
  'to bring another branch into an open dispute, the user runs: disput decide --merge REF "why"';

const AS_USER =
  'commit what is staged as a turn of your own: disput decide "why"\nor end the dispute first: disput decide --done "why"';

const refuse = (message: string, fix: string, file?: string): Problem => ({ rule: 'turn-file', message, file, fix });

/** A commit in an open dispute adds exactly one turn to it, and opens no other. */
export function* oneTurn({ before, after, added, changes, merge, actor }: Step, dispute: Dispute): Iterable<Problem> {
  const foreign = added.files.filter((file) => inDispute(file)?.dispute !== dispute.name);
  const own = added.files.length - foreign.length;
  const known = [dispute, ...before.open].map(({ name }) => name);
  const others = after.open.map(({ name }) => name).filter((name) => !known.includes(name));
  if (own === 0) {
    const due = dispute.turns.at(-1)?.next ?? 'USER';
    const file = turnFile(dispute.name, dispute.last + 1, due.toLowerCase());
    const play = due === 'USER' ? 'the user commits with `disput decide "..."`' : '`disput turn` writes its skeleton';
    const isHuman = before.config?.value && participantNamed(before.config.value, due)?.agent === 'human';
    const ways = [
      ...(actor?.agent !== false || isHuman ? [`stage ${file} with the work; ${play}`] : []),
      ...(actor?.agent === false ? [AS_USER] : []),
    ];
    const fix = merge ? MERGE_HINT : ways.join('\nor ');
    yield refuse(
      `the dispute ${dispute.name} is open, and this commit adds no turn ${pad(dispute.last + 1)} to it`,
      fix,
    );
  }
  if (own > 1) yield refuse(`this commit adds ${own} turns`, 'one commit is one turn: unstage the others');
  for (const name of others) {
    const fix = 'one dispute to a branch: finish this one, or end it with `disput decide --done "why"`';
    yield refuse('this commit opens a second dispute', fix, folderOf(name));
  }
  const stray = foreign.find((file) => !others.includes(inDispute(file)?.dispute ?? ''));
  if (stray) yield refuse('this commit adds a turn to another dispute', 'unstage it', stray);
  const rival = changes.find(
    ({ path, status, merged }) =>
      merged && status === 'added' && isTurnFile(path) && inDispute(path)?.dispute === dispute.name,
  );
  if (rival) {
    const fix = 'a dispute has one line of turns: abort the merge, then fast-forward or reset to the upstream branch';
    yield refuse('this merge brings in other turns of the open dispute', fix, rival.path);
  }
  if (
    merge &&
    own > 0 &&
    added.first?.turn &&
    added.first.turn.participant !== 'user' &&
    !isAuthors(added.first.turn, dispute.turns[0])
  ) {
    yield refuse("a participant's turn cannot be a merge", MERGE_HINT);
  }
}

/** Turn files that arrive other than by a turn: a merge, a squash, a cherry-pick, a revert. */
export function* importOfTurns({ after }: Step, byAgent: boolean): Iterable<Problem> {
  if (byAgent) yield refuse('an agent may not import turns', 'leave this merge, pick or revert to a person');
  for (const { name } of after.open) {
    const fix = 'finish the dispute on its own branch first; revert or pick a finished one whole, in one commit (-n)';
    yield refuse('this commit would leave a dispute open without playing a turn', fix, folderOf(name));
  }
}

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
