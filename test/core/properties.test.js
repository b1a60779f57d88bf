// Random disputes of 2 to 5 participants, in both orders, played on the pure protocol beside a model that shares no code with it.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { test } from 'uvu';
import { sourceOf } from '../../build/base/messages.js';
import { judge } from '../../build/protocol/judge.js';
import { ledgerOf } from '../../build/protocol/ledger.js';
import { listRoundAhead, nextAfterUser } from '../../build/protocol/next.js';
import { disputeOf } from '../../build/protocol/state.js';
import { readConfig } from '../../build/schema/config.js';

/** PROTOCOL.md as counters that each turn updates, where the product folds over the whole record. */
class Model {
  objections = [];
  code = 0;
  approved = {};
  played = [];
  /** In a panel: the writers who have work to begin, who has played in this round, and the rounds that blocked. */
  fresh = [];
  round = [];
  revisions = 0;

  constructor({ players, limits, order, plan }) {
    Object.assign(this, { players, limits, panel: order === 'panel', planning: plan });
  }

  writes = (name) => name.startsWith('writer');
  owes = (name, { state, by, to }) => (state === 'open' && to === name) || (state === 'answered' && by === name);

  find(id) {
    return this.objections.find((objection) => objection.id === id);
  }

  blocks(name) {
    return this.objections.some((o) => o.by === name && o.severity === 'blocking' && o.state !== 'closed');
  }

  begin(first) {
    this.fresh = this.writes(first) ? this.players.filter(this.writes) : [];
    return this;
  }

  after({ participant, next: named, plan, changed, verdict, objections = [], answers = [], rulings = [] }) {
    const { code, approved, played } = this;
    const next = Object.assign(new Model({}), this, {
      approved: { ...approved },
      played: [...played, participant],
      fresh: this.fresh.filter((name) => name !== participant),
      round: participant.startsWith('approver') ? [...this.round, participant] : [],
    });
    next.objections = this.objections.map((objection) => ({ ...objection }));
    next.code = changed || (this.planning && this.writes(participant)) ? code + 1 : code;
    next.approved[participant] = verdict === 'approve' ? next.code : undefined;
    const blocked = next.round.length > 1 && this.blocked;
    next.blocked = blocked || objections.some(({ severity }) => severity === 'blocking');
    if (next.blocked && !blocked) next.revisions += 1;
    for (const { id } of answers) next.find(id).state = next.find(id).severity === 'minor' ? 'closed' : 'answered';
    for (const { id, ruling } of rulings) {
      const objection = next.find(id);
      if (ruling === 'upheld') Object.assign(objection, { state: 'open', code, rounds: objection.rounds + 1 });
      else objection.state = 'closed';
    }
    for (const raised of objections) {
      next.objections.push({
        to: this.players.find(this.writes),
        ...raised,
        by: participant,
        state: 'open',
        code,
        rounds: 0,
      });
    }
    if (participant === 'user') {
      Object.assign(next, { played: [], revisions: 0 });
      if (this.agreed && !plan) Object.assign(next.begin(named), { planning: false, approved: {} });
      if (rulings.length === 0) next.approved = {};
      for (const objection of next.objections) objection.rounds = 0;
    }
    return next;
  }

  due(name) {
    const approves = this.approved[name] === this.code;
    if (!this.panel) return !this.played.includes(name) || !(this.writes(name) || approves);
    return (
      this.objections.some((o) => this.owes(name, o)) || (this.writes(name) ? this.fresh.includes(name) : !approves)
    );
  }

  get finished() {
    return this.objections.every(({ state }) => state === 'closed') && !this.players.some((name) => this.due(name));
  }

  get agreed() {
    return this.planning && this.round.length > 0 && this.finished;
  }

  get limit() {
    const { played, objections, limits } = this;
    if (objections.some(({ rounds }) => rounds >= limits.rounds)) return 'limits.rounds';
    if (this.panel && this.revisions >= limits.revisions) return 'limits.revisions';
    return played.length >= limits.turns ? 'limits.turns' : undefined;
  }

  get next() {
    const { players, played, round } = this;
    if (this.finished) return this.planning ? 'USER' : 'DONE';
    const due = players.filter((name) => this.due(name));
    const waiting = due.find((name) => !this.writes(name) && !round.includes(name));
    if (this.panel && round.length && waiting) return waiting;
    if (this.limit) return 'USER';
    if (this.panel) return due.find(this.writes) ?? due[0];
    return players[players.indexOf(played.at(-1)) + 1] ?? players[0];
  }

  /** The ids of the rules that a turn breaks, when `due` was to play. */
  broken(turn, due) {
    const { participant: name, next, question, verdict, changed, answers = [], rulings = [] } = turn;
    if (name === 'user') return next === 'USER' ? ['next'] : [];
    const after = this.after(turn);
    const helped = next === 'USER';
    const skipped = this.objections.some(
      (o) => this.owes(name, o) && ![...answers, ...rulings].some(({ id }) => id === o.id),
    );
    const idle = answers.some(({ id, reply }) => reply === 'fixed' && this.find(id).code === after.code);
    const rightVerdict = after.blocks(name) ? 'object' : 'approve';
    const faults = {
      format: helped && !question && after.next !== 'USER',
      next: !helped && next !== after.next,
      paths: changed && (this.planning || !this.writes(name)),
      'turn-order': name !== due,
      unanswered: !helped && this.writes(name) && (skipped || idle),
      unruled: !helped && !this.writes(name) && skipped,
      verdict: !this.writes(name) && verdict !== rightVerdict && !(helped && !verdict),
    };
    return Object.keys(faults).filter((rule) => faults[rule]);
  }
}

/** The product's side: each turn is judged as a commit. */
class Referee {
  readings = [];

  constructor({ players, limits, order }) {
    const participants = players.map((name) => ({ name, role: name.replace(/\d/, ''), agent: 'manual' }));
    const roles = { writer: { writes: ['**'] }, approver: { approves: true } };
    this.config = readConfig(
      sourceOf('config.yaml', JSON.stringify({ version: 1, participants, roles, limits, order })),
    );
  }

  /** The turn as its reader gives it. Parsing YAML would take most of the time. */
  read(fields) {
    const number = this.readings.length;
    const file = `.disput/turns/d/${String(number).padStart(4, '0')}-${fields.participant}.md`;
    const turn = { turn: number, role: fields.participant.replace(/\d/, ''), ...fields };
    return { file, turn: { ...turn, file, body: 'The body.', lineOf: () => 1 }, problems: [] };
  }

  broken(fields, next) {
    const first = this.read({ ...fields, next });
    const state = { config: this.config, open: [disputeOf('d', this.readings)], orphans: [] };
    const paths = fields.changed ? [first.file, 'code.txt'] : [first.file];
    const changes = paths.map((path) => ({ path, status: 'added', regular: true, merged: false }));
    const { problems } = judge({ before: state, after: state, changes, added: { files: [first.file], first } });
    return [...new Set(problems.map(({ rule }) => rule))].sort();
  }

  get ledger() {
    return ledgerOf(
      this.readings.map(({ turn }) => turn),
      this.config.value,
    );
  }

  record(fields) {
    this.readings.push(this.read(fields));
  }
}

const oneIn = (n) => fc.noBias(fc.integer({ min: 1, max: n })).map((die) => die === n);
const dice = fc.noBias(fc.nat(59));
const intents = fc.record({
  byUser: oneIn(14),
  jumpsIn: oneIn(20),
  changes: oneIn(3),
  slip: fc.noBias(fc.constantFrom(...Array(12).fill('none'), 'skips', 'flips', 'silent', 'edits', 'asks')),
  raises: fc.noBias(fc.constantFrom([], [], [], [], ['minor'], ['blocking'], ['blocking'], ['minor', 'blocking'])),
  die: dice,
  rolls: fc.array(dice, { minLength: 5, maxLength: 5 }),
});
const disputes = fc.record({
  players: fc
    .array(fc.constantFrom('writer', 'approver'), { maxLength: 3 })
    .chain((more) => fc.shuffledSubarray(['writer', 'approver', ...more], { minLength: more.length + 2 }))
    .map((roles) => roles.map((role, index) => `${role}${index}`)),
  limits: fc.record({
    turns: fc.noBias(fc.integer({ min: 1, max: 25 })),
    rounds: fc.integer({ min: 1, max: 3 }),
    revisions: fc.noBias(fc.constantFrom(undefined, 1, 2, 4)),
  }),
  plan: oneIn(4),
  moves: fc.array(intents, { minLength: 30, maxLength: 30 }),
});

const pick = (list, die) => list[die % list.length];

/** A turn without its `next`, which does what it owes unless the intent has a slip. */
function draft(model, participant, { changes, slip, raises, die, rolls }) {
  const remark = (key, choices) => (objection, index) => ({
    id: objection.id,
    [key]: pick(choices, pick(rolls, index)),
    note: 'Why',
  });
  const ruling = remark('ruling', ['closed', 'upheld', 'closed', 'upheld', 'waived']);
  if (participant === 'user') {
    return {
      participant,
      changed: changes,
      plan: model.planning && (!model.agreed || die % 4 === 0),
      rulings: model.objections.filter((_, index) => (die + index) % 3 === 0).map(ruling),
    };
  }
  const owed = model.objections
    .filter((objection) => model.owes(participant, objection))
    .slice(slip === 'skips' ? 1 : 0);
  const common = { participant, question: slip === 'asks' ? 'Which?' : undefined };
  if (model.writes(participant))
    return {
      ...common,
      changed: changes && (!model.planning || slip === 'edits'),
      answers: owed.map(remark('reply', ['disputed', 'fixed'])),
    };
  const objections = raises.map((severity, index) => ({
    id: `O${model.objections.length + index + 1}`,
    severity,
    title: 'A fault',
    ...(die % 2 ? { to: pick(model.players.filter(model.writes), die >> 1) } : {}),
  }));
  const turn = { ...common, changed: slip === 'edits', rulings: owed.map(ruling), objections };
  const objects = model.after(turn).blocks(participant) !== (slip === 'flips');
  return slip === 'silent' ? turn : { ...turn, verdict: objects ? 'object' : 'approve' };
}

/** Offers each drafted turn with several values of `next`, and plays one that the product accepts. */
function playAll(order, seed, numRuns, { atPosition, atOffer, atTurn }) {
  const property = fc.property(disputes, ({ moves, ...cast }) => {
    const { players, plan } = cast;
    const referee = new Referee({ ...cast, order });
    let due = pick(players, moves[0].die);
    let model = new Model({ ...cast, order }).begin(due);
    referee.record({ participant: 'user', next: due, version: 1, task: 'A task', plan });
    for (const intent of moves) {
      atPosition?.({ referee, model, due });
      const byUser = due === 'USER' || intent.byUser;
      const fields = draft(model, byUser ? 'user' : intent.jumpsIn ? pick(players, intent.die) : due, intent);
      // Judging is the cost, so a property that does not look at each offer tries only the likely values.
      const every = [...players, 'USER', ...(byUser ? [] : ['DONE'])];
      const likely = byUser ? [pick(players, intent.die)] : [...new Set([model.after(fields).next, 'DONE'])];
      const accepted = (atOffer ? every : fields.question ? [...likely, 'USER'] : likely).flatMap((next) => {
        const turn = { ...fields, next };
        const broken = referee.broken(fields, next);
        atOffer?.({ model, due, turn, broken });
        return broken.length ? [] : [turn];
      });
      if (accepted.length === 0) continue;
      const turn = pick(accepted, intent.die);
      referee.record(turn);
      model = model.after(turn);
      due = turn.next;
      atTurn?.({ referee, turn });
      if (due === 'DONE') break;
    }
  });
  fc.assert(property, { seed, numRuns, endOnFailure: true });
}

const CALM = { changes: false, slip: 'none', raises: [], die: 0, rolls: [0] };

for (const order of ['rotation', 'panel']) {
  test(`${order}: DONE never comes with an objection not closed, or before each approver has seen the final code`, () => {
    const sizes = new Set();
    playAll(order, 1, 60, {
      atTurn({ referee, turn }) {
        if (turn.next !== 'DONE') return;
        const { turns, objections } = referee.ledger;
        const players = referee.config.value.participants.map(({ name }) => name);
        const since = turns.slice(turns.findLastIndex(({ changed }) => changed) + 1);
        for (const { id, state } of objections) assert.equal(state, 'closed', id);
        for (const name of players.filter((each) => each.startsWith('approver'))) {
          assert.equal(since.findLast(({ participant }) => participant === name)?.verdict, 'approve', name);
        }
        if (objections.length && since.length < turns.length) sizes.add(players.length);
      },
    });
    assert.deepEqual([...sizes].sort(), [2, 3, 4, 5], 'contested disputes of every size came to DONE');
  });

  test(`${order}: whoever is due has a turn with exactly one right next, and the user one to name`, () => {
    let owing = 0;
    playAll(order, 2, 30, {
      atPosition({ referee, model, due }) {
        if (due === 'USER') {
          const decision = draft(model, 'user', CALM);
          assert.deepEqual(referee.broken(decision, nextAfterUser(referee.ledger, referee.config.value, decision)), []);
          return;
        }
        const turn = draft(model, due, CALM);
        const legal = [...model.players, 'USER', 'DONE'].filter((next) => !referee.broken(turn, next).length);
        assert.deepEqual(legal, [model.after(turn).next], JSON.stringify(turn));
        if ((turn.answers ?? turn.rulings).length) owing += 1;
      },
    });
    assert.ok(owing > 100, `only ${owing} positions owed an answer or a ruling`);
  });

  test(`${order}: every turn is refused by exactly the rules that the model names`, () => {
    const seen = new Set();
    playAll(order, 3, 35, {
      atOffer({ model, due, turn, broken }) {
        assert.deepEqual(broken, model.broken(turn, due), JSON.stringify(turn));
        for (const rule of broken) seen.add(rule);
        if (broken.length || turn.next !== 'USER' || turn.question) return;
        const after = model.after(turn);
        seen.add(after.agreed ? 'plan' : after.limit);
      },
    });
    const rules = ['format', 'next', 'paths', 'turn-order', 'unanswered', 'unruled', 'verdict'];
    const calls = ['plan', 'limits.rounds', 'limits.turns', ...(order === 'panel' ? ['limits.revisions'] : [])];
    assert.deepEqual(seen, new Set([...rules, ...calls]));
  });
}

test('a round is played by just those who were listed before it, in that order, unless the user comes in', () => {
  let [ahead, longest] = [[], 0];
  playAll('panel', 4, 70, {
    atPosition({ referee }) {
      ahead = listRoundAhead(referee.ledger, referee.config.value).map(({ name }) => name);
      longest = Math.max(longest, ahead.length);
    },
    atTurn({ referee, turn }) {
      if (ahead.length === 0 || turn.participant === 'user' || turn.question) return;
      const rest = listRoundAhead(referee.ledger, referee.config.value).map(({ name }) => name);
      assert.deepEqual([turn.participant, ...rest], ahead);
    },
  });
  assert.equal(longest, 4);
});

test.run();
