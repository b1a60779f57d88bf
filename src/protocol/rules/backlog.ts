import { BACKLOG } from '../../base/paths.js';
import type { Problem } from '../../base/problem.js';
import { addsAnItem, essenceOf, untickedFor } from '../../schema/backlog-item.js';
import { isUsers, placeOf, type Step, type TurnStep } from '../step.js';

const refuse = (message: string, fix: string, line?: number): Problem => ({
  rule: 'backlog',
  message,
  file: BACKLOG,
  line,
  fix,
});

/** Anyone may add a `[USER]` item. Only the human ticks, changes or removes one. */
export function* userItems({ backlog }: Step): Iterable<Problem> {
  const after = backlog?.after.value;
  if (!backlog || !after) {
    yield* backlog?.after.problems ?? [];
    return;
  }
  const unmatched = after.filter(({ user }) => user);
  const touched = backlog.before.filter((item) => {
    const index = item.user ? unmatched.findIndex((each) => essenceOf(each) === essenceOf(item)) : -1;
    if (index >= 0) unmatched.splice(index, 1);
    return item.user && index < 0;
  });
  for (const { text, line } of touched) {
    const fix = 'put it back as it was, with the lines under it: only the user decides it';
    yield refuse(`the [USER] item "${text}" is ticked, changed or removed`, fix, line);
  }
  for (const { text, line, ticked } of unmatched) {
    if (ticked && !touched.some((item) => item.text === text)) {
      yield refuse(`the new [USER] item "${text}" is ticked already`, 'untick it: only the user decides it', line);
    }
  }
}

export function* backlog(play: TurnStep): Iterable<Problem> {
  const { turn, was } = play;
  if (isUsers(turn) || play.condensed) return;
  yield* userItems(play);
  const after = play.backlog?.after.value ?? [];
  // A review's record is kept off the branch, so its backlog would reach nobody.
  if (!was.turns[0]?.author && !addsAnItem(play.backlog?.before ?? [], after)) {
    for (const [index, { id, reply }] of (turn.answers ?? []).entries()) {
      if (reply !== 'deferred') continue;
      const fix = `add a line \`- [ ] what is left to do\` to ${BACKLOG}, and stage it`;
      yield { ...refuse(`${id} is deferred with no new backlog item`, fix), ...placeOf(turn, 'answers', index) };
    }
  }
  if (turn.next !== 'DONE') return;
  for (const { text, line } of untickedFor(after, was.turns[0], play.backlog?.opened ?? [])) {
    yield refuse(`the dispute ends, but "${text}" is not ticked`, 'tick it, or let `disput turn --finish` do so', line);
  }
}
