import { notClosed } from '../protocol/ledger.js';
import { playsByHand } from '../protocol/roles.js';
import { count, oneLine } from '../schema/text.js';
import type { Turn } from '../schema/types.js';
import { snapshotFiles } from './audit/files.js';
import type { Snapshot } from './audit/index.js';
import { snapshotRefs } from './audit/refs.js';
import { hiding } from './identity.js';
import { clearLeftovers } from './leftovers.js';
import { dropPending, loadPending, type Pending } from './pending.js';
import { assertNoEdits, belongingsOf, isPaperOf } from './preflight.js';
import { questionOf, threadLines } from './question.js';
import { saveFiles } from './recover.js';
import type { Run } from './run.js';
import { branchOf, type Due, dueIn, type Situation, situationAt } from './situation.js';
import { Stop } from './stop.js';
import { playTurn } from './turn.js';
import { Usage } from './usage.js';

/** Why the runner cannot play the turn that is due, if it is a person's to play. */
export function waitingIn(situation: Situation): Stop | undefined {
  const { player, ledger } = situation;
  if (player && !playsByHand(player)) return undefined;
  if (player) {
    const fix = '`disput brief` tells the turn and `disput turn` writes its file; commit it, then: disput run';
    return new Stop('by-hand', `waiting for ${player.name}, who plays by hand`, fix);
  }
  const asker = ledger.turns.at(-1)?.question ? `${ledger.turns.at(-1)?.participant} asks` : 'waiting for you';
  const fix = [...notClosed(ledger).flatMap(threadLines), 'answer with: disput decide "..."'];
  return new Stop('user', `${asker}: ${questionOf(situation)?.trim()}`, fix.join('\n'));
}

export const approved = ({ turn }: Turn, task = ''): Stop =>
  new Stop(
    'done',
    `DONE, approved after ${count(turn, 'turn')}: ${oneLine(task)}`,
    'read the dialogue with: disput log',
  );

function deedsOf({ changed, verdict, objections = [], answers = [], rulings = [], next }: Turn): string {
  return [
    ...(changed ? ['changed the code'] : []),
    ...answers.map(({ id, reply }) => `${id} ${reply}`),
    ...rulings.map(({ id, ruling }) => `${id} ${ruling}`),
    ...objections.map(({ id, title }) => `raised ${id} "${oneLine(title)}"`),
    ...(verdict === 'approve' ? ['approved'] : []),
    `next: ${next}`,
  ].join(', ');
}

const turnOf = (due: Due) => ({
  branch: branchOf(due),
  head: due.head.id,
  dispute: due.dispute.name,
  number: due.number,
  participant: due.next,
});

const RESUMED =
  'An earlier attempt at this turn was cut short. Its partial work is in the work tree: see `git status`.';

/** The first turn to play, with what the last run left of it. Throws if a person's edits are in the way. */
export function takeUp(run: Run, due: Due): Pending {
  const { repo } = run;
  const turn = turnOf(due);
  const saved = loadPending(repo);
  const former = saved?.branch === turn.branch && saved.dispute === turn.dispute ? saved : undefined;
  const left = new Set(former?.partial);
  const untracked = assertNoEdits(repo, (file) => left.has(file) || isPaperOf(turn.dispute, file));
  const belongings = belongingsOf(repo, untracked);
  if (former?.participant !== turn.participant) {
    if (former && left.size) clearLeftovers(run, { ...former, ...belongings });
    return { ...turn, ...belongings, partial: [] };
  }
  const feedback = [
    left.size > 0 && RESUMED,
    former.head === turn.head && former.feedback?.replace(RESUMED, '').trim(),
  ];
  return { ...turn, ...belongings, partial: [...left], feedback: feedback.filter(Boolean).join('\n') || undefined };
}

/** Hands the turn on until the dispute is done or waits for a person. Any other stop is thrown. */
export async function playOn(run: Run, first: Due, taken: Pending, total: Usage): Promise<Stop> {
  const { repo } = run;
  const snapshot: Snapshot = { run: run.id, files: snapshotFiles(repo), refs: snapshotRefs(repo) };
  saveFiles(repo, snapshot.files);
  const env = hiding(repo, taken.untracked);
  const { untracked, ignored, unwatched } = taken;
  for (let due = first, pending = taken; ; ) {
    const usage = new Usage();
    const player = due.player as NonNullable<Due['player']>;
    const began = performance.now();
    const stage = { run, due, player, pending, snapshot, env, usage };
    const { commit, judgement } = await playTurn(stage).finally(() => total.add(usage));
    const turn = judgement.turn as Turn;
    run.say(`  ${deedsOf(turn)} (${Math.round((performance.now() - began) / 1000)} s; ${usage})`);

    const state = judgement.step.after;
    const now = state.open[0] && situationAt(repo, { branch: due.branch, head: commit, state, dispute: state.open[0] });
    const stop = now ? waitingIn(now) : approved(turn, due.ledger.turns[0]?.task);
    if (stop) {
      dropPending(repo);
      return stop;
    }
    due = dueIn(now as Situation);
    pending = { ...turnOf(due), untracked, ignored, unwatched, partial: [] };
    run.keep(pending, {});
  }
}
