// A branch as maps of files, judged by the real readers and the real judge. It has Repo's ways to play, and no git.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { formatProblems, sourceOf } from '../../build/base/messages.js';
import { BACKLOG, CONFIG, folderOf, inDispute } from '../../build/base/paths.js';
import { addedTurns, judge } from '../../build/protocol/judge.js';
import { actorOf } from '../../build/protocol/roles.js';
import { disputeOf, standingOf, turnNames } from '../../build/protocol/state.js';
import { readBacklog } from '../../build/schema/backlog.js';
import { readConfig } from '../../build/schema/config.js';
import { readTurn } from '../../build/schema/turn.js';
import { configText, pad, playApproval, playObjection, turnText } from './turns.js';

const readings = new Map();

function readFile(reader, files, file) {
  const key = `${file}\0${files.get(file)}`;
  if (!readings.has(key)) readings.set(key, reader(sourceOf(file, files.get(file))));
  return readings.get(key);
}

/** The `State` of a map of files. */
export function makeState(files) {
  const state = { config: files.has(CONFIG) ? readFile(readConfig, files, CONFIG) : undefined, open: [], orphans: [] };
  const places = [...files.keys()].sort().flatMap((file) => inDispute(file) ?? []);
  for (const folder of new Set(places.map(({ dispute }) => dispute))) {
    const names = turnNames(places.filter(({ dispute }) => dispute === folder).map(({ name }) => name));
    const turns = names.map((name) => readFile(readTurn, files, `${folderOf(folder)}/${name}`));
    const standing = standingOf(names, turns.at(-1)?.done ?? false);
    if (standing === 'open') state.open.push(disputeOf(folder, turns));
    if (standing === 'orphan') state.orphans.push(folder);
  }
  return state;
}

const makeBacklog = (files) =>
  files.has(BACKLOG) ? readFile(readBacklog, files, BACKLOG) : { value: [], problems: [] };

/** The `Step` from the last of `commits` to `files`. `more` adds fields, such as `actor`, `message` or `review`. */
export function makeStep(commits, files, more) {
  const parent = commits.at(-1).files;
  const changes = [...new Set([...files.keys(), ...parent.keys()])]
    .filter((path) => files.get(path) !== parent.get(path))
    .sort()
    .map((path) => {
      const status = !files.has(path) ? 'removed' : parent.has(path) ? 'modified' : 'added';
      return { path, status, regular: true, merged: false };
    });
  const added = addedTurns(changes);
  const first = added[0] && readFile(readTurn, files, added[0]);
  const [before, after] = [makeState(parent), makeState(files)];
  const step = { before, after, changes, merge: false, added: { files: added, first } };
  const base = first?.turn?.turn === 0 && first.turn.base;
  if (base) step.baseIsAncestor = commits.some(({ id }) => id.startsWith(base));
  if (first?.done || changes.some(({ path }) => path === BACKLOG)) {
    const opening = commits.find((commit) => commit.files.has(before.open[0]?.turns[0]?.file));
    const opened = opening && makeBacklog(opening.files).value;
    step.backlog = { before: makeBacklog(parent).value ?? [], after: makeBacklog(files), opened };
  }
  return { ...step, ...more };
}

/** A *move* is the fields that it adds to the step of what is written: `{}`, or such as `{ message }`. */
export class MemoryRepo {
  files = new Map();
  /** Each has `id`, `files` and, unless it was forced, its `judgement`. */
  commits = [];

  /** The options are Repo's. `step` has fields for every step, such as `{ review: true }`. */
  constructor({ players, config, before, open = true, step } = {}) {
    this.step = step;
    this.write({ 'src/a.txt': 'one\n' });
    this.force();
    before?.(this);
    this.write({ [BACKLOG]: '# Backlog\n', [CONFIG]: configText(players, config) });
    this.force();
    if (open) this.open();
  }

  /** Gives the move that commits it. `undefined` removes a file. */
  write(files) {
    for (const [name, text] of Object.entries(files)) {
      if (text === undefined) assert.ok(this.files.delete(name), `there is no ${name}`);
      else this.files.set(name, text);
    }
    return {};
  }

  read(name) {
    return this.files.get(name);
  }

  head() {
    return this.commits.at(-1).id;
  }

  /** The state at the last commit. */
  state() {
    return makeState(this.commits.at(-1).files);
  }

  /** `env` tells who is typing. It lists the checks and proofs as `trials`, and runs none. */
  judge(move, env = {}) {
    return judge(makeStep(this.commits, this.files, { actor: actorOf(env), ...this.step, ...move }));
  }

  /** Commits what is written, unjudged. */
  force(judgement) {
    const id = createHash('sha1').update(`commit ${this.commits.length}`).digest('hex');
    this.commits.push({ id, files: new Map(this.files), judgement });
  }

  /** Commits a move that the judge must accept, and gives the judgement. */
  ok(move, env) {
    const judgement = this.judge(move, env);
    assert.equal(formatProblems(judgement.problems), '');
    this.force(judgement);
    return judgement;
  }

  file(turn, participant) {
    return `${this.folder}/${pad(turn)}-${participant}.md`;
  }

  /** Writes a turn with some files, and gives the move that commits it. */
  stage(turn, participant, fields, files = {}) {
    const changed = Object.keys(files).some((name) => !name.startsWith('.disput/')) || undefined;
    return this.write({
      [this.file(turn, participant)]: turnText(turn, participant, { changed, ...fields }),
      ...files,
    });
  }

  play(...turn) {
    return this.ok(this.stage(...turn));
  }

  open(fields, dispute = `20260101-task-${this.head().slice(0, 4)}`) {
    this.folder = folderOf(dispute);
    return this.play(0, 'user', { version: 1, task: 'Fix rounding', next: 'coder', ...fields });
  }

  object(proof) {
    playObjection(this, proof);
  }

  approve() {
    playApproval(this);
  }
}
