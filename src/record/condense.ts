// The form in which a record leaves this clone. It has one commit a turn, and no code that the landed history lacks.

import { parseDocument, stringify } from 'yaml';
import { findSecret, listOf, mask } from '../base/messages.js';
import { CONFIG, inDispute, isCode, isRecord } from '../base/paths.js';
import { readObject } from '../git/batch.js';
import { isAncestor, listDefaultBranches, revList } from '../git/refs.js';
import { type Commit, git, type Repo, readCommit } from '../git/repo.js';
import { type Entry, editTree, entryAt, type FileContent, listChanges, readFile } from '../git/trees.js';
import { formatSeal, parseSeal, trailerLines } from '../protocol/seal.js';
import { frontMatterOf } from '../schema/turn.js';
import type { Config, Participant, Turn } from '../schema/types.js';
import { unguarded } from './layout.js';
import { CONDENSED, recordRef, wholeRef } from './records.js';
import { listReviewBases, type Replayed } from './replay.js';
import { readNote, TASK_FROM } from './review-base.js';
import { findStarts, gatedBy, hasSameCode, listGated, withRecordOf } from './same-change.js';
import { configAt } from './state.js';

/** The turns of an approved dispute. */
type Played = [Replayed & { turn: Turn }, ...(Replayed & { turn: Turn })[]];

type SecretLister = (repo: Repo, config: Config) => void;

/** How far before a landed commit the start of its change is looked for, after a rebase. */
const LONGEST_RUN = 300;

const HIDDEN = '(not sent)';

/** The pairs of each `env`, and the words of commands that hold a secret. */
const listPrivate = (config: Config | undefined): string[] =>
  (config?.participants ?? [])
    .flatMap((participant) => [participant, ...(participant.fallback ?? [])])
    .flatMap(({ env = {}, command = [], acp = [], args = [] }) => [
      ...(Array.isArray(env) ? [] : Object.entries(env).map((pair) => pair.join('='))),
      ...[...command, ...acp, ...args].filter(findSecret),
    ]);

/** Written anew, so without comments and `x-` keys too. Its keys go, since no condensed commit is signed. */
function wordConfig(config: Config, committedEnv: string[]): string {
  const hide = <Player extends Pick<Participant, 'env'>>(player: Player): Player => {
    if (!player.env || Array.isArray(player.env)) return player;
    const pairs = Object.entries(player.env).map((pair) =>
      committedEnv.includes(pair.join('=')) ? pair : [pair[0], HIDDEN],
    );
    return { ...player, env: Object.fromEntries(pairs) };
  };
  const participants = config.participants.map((each) => ({
    ...hide(each),
    fallback: each.fallback?.map(hide),
    key: undefined,
  }));
  const isKept = (key: string, value: unknown) =>
    key.startsWith('x-') ? undefined : typeof value === 'string' ? mask(value) : value;
  return stringify(JSON.parse(JSON.stringify({ ...config, participants, user_keys: undefined }, isKept)));
}

/** A turn's file with some fields replaced, and without disput's notes, which name this clone's commits and branches. */
async function wordTurn(repo: Repo, { commit, turn }: Played[0], fields: Partial<Turn> = {}) {
  const notes = Object.keys(turn).filter((key) => key.startsWith('x-disput-'));
  const replaced = Object.entries(fields).filter(([, value]) => value);
  const source = notes.length + replaced.length ? await readFile(repo, commit.tree, turn.file) : undefined;
  const parts = source && frontMatterOf(source).value;
  if (!parts) return entryAt(repo, commit.tree, turn.file);
  const document = parseDocument(parts.yaml);
  for (const key of notes) document.delete(key);
  for (const [key, value] of replaced) document.set(key, value);
  return { bytes: `---\n${document.toString({ lineWidth: 0 })}---\n${parts.body}` };
}

/** A task that disput worded tells of the work as it first was. If that is no longer true, the landed subject takes its place. */
async function wordTask(repo: Repo, { turn }: Played[0], start: string, landed: Commit): Promise<string | undefined> {
  if (!readNote([turn], TASK_FROM)) return undefined;
  const changes = await listGated(repo, isCode, landed.tree, (await readCommit(repo, start)).tree);
  const isTrue = turn.task === `Change ${listOf(changes.map(({ path }) => path))}`;
  return isTrue ? undefined : landed.message.split('\n', 1)[0]?.trim();
}

/** Of the turn's own commit it keeps the author, the committer, their dates and the seal. */
async function writeTurnCommit(repo: Repo, { commit, turn }: Played[0], tree: string, parents: string[]) {
  const [header = ''] = (await readObject(repo, commit.id))?.bytes.toString().split('\n\n', 1) ?? [];
  const lines = [
    `tree ${tree}`,
    ...parents.map((parent) => `parent ${parent}`),
    ...(header.match(/^(author|committer) .*/gm) ?? []),
    `\nchore(disput): turn ${turn.turn} by ${turn.participant}\n`,
    ...trailerLines(turn),
    ...formatSeal(parseSeal(commit.message)),
    `${CONDENSED}\n`,
  ];
  return git(repo, ['hash-object', '-t', 'commit', '-w', '--stdin'], { input: lines.join('\n') });
}

/**
 * `onto` is the commit that takes the place of those on which the dispute was played, if the branch has dropped one.
 * Undefined if `landed` does not make the approved change.
 */
async function findPlace(repo: Repo, line: Played, built: string[], landed: Commit) {
  const { tree } = (line.at(-1) as Replayed).commit;
  const patch = { bases: listReviewBases(repo, line), tree };
  const asPlayed = built.every((id) => isAncestor(repo, id, landed.id)) ? { code: tree, onto: undefined } : undefined;
  if (asPlayed && (await hasSameCode(repo, tree, landed.tree))) return asPlayed;
  const run = revList(repo, '--topo-order', `--max-count=${LONGEST_RUN}`, landed.id, '--not', ...patch.bases);
  const starts = (await Promise.all(run.map((id) => readCommit(repo, id)))).flatMap(({ parents }) => parents);
  const rebased = (onto: string) => ({ code: landed.tree, onto });
  for await (const start of findStarts(repo, isCode, patch, starts, landed.tree)) return asPlayed ?? rebased(start);
  const isGated = gatedBy((await configAt(repo, tree))?.value);
  for await (const start of findStarts(repo, isGated, patch, starts, landed.tree)) return rebased(start);
  return undefined;
}

/**
 * The last commit of the record to send with `landed`, from the turns of an approved dispute. Each file of the code
 * gets its landed content in the turn that gave it the approved one, and has no other before.
 * With keys it is the whole record. Undefined if `landed` does not make the approved change.
 */
export async function condense(repo: Repo, approved: Replayed[], landed: Commit, listSecrets: SecretLister) {
  const line = approved as Played;
  const [opening] = line;
  const { commit: tip, dispute } = line.at(-1) as Replayed;
  const built = line.flatMap(({ commit, opens }) => commit.parents.slice(opens ? 0 : 1));
  const place = await findPlace(repo, line, built, landed);
  if (!place) return undefined;
  const { code, onto } = place;

  const configOf = async ({ tree }: Commit) => ({
    entry: await entryAt(repo, tree, CONFIG),
    value: (await configAt(repo, tree))?.value,
  });
  const holders = [landed.id, ...(onto ? [onto] : built), ...listDefaultBranches(repo)];
  const committed = await Promise.all(holders.map(async (id) => configOf(await readCommit(repo, id))));
  const configs = await Promise.all(line.map(({ commit }) => configOf(commit)));
  for (const config of new Set(configs.map(({ value }) => value))) if (config) listSecrets(repo, config);
  const committedEnv = committed.flatMap(({ value }) => listPrivate(value));
  const hasOwnEnv =
    opening.turn.author && configs.some(({ value }) => listPrivate(value).some((pair) => !committedEnv.includes(pair)));
  if (configs.some(({ value }) => value?.user_keys?.length) && !hasOwnEnv) return tip.id;

  // With a `base`, some of the code is older than turn 0, so all of it has to come from that turn's parent.
  const base = opening.turn.base && onto;
  let parent = base ? landed.id : (onto ?? opening.commit.parents[0]);
  let tree = parent && (await readCommit(repo, parent)).tree;
  const task = await wordTask(repo, opening, onto ?? built.at(-1) ?? landed.id, landed);
  const lastChange = line.findLast(({ turn }) => turn.changed);
  for (const [index, each] of line.entries()) {
    const { commit, turn } = each;
    const files: Record<string, FileContent | Entry> = {};
    const before = await Promise.all(commit.parents.map(async (id) => (await readCommit(repo, id)).tree));
    for (const { path, merged } of await listChanges(repo, commit.tree, before)) {
      const [now, last] = await Promise.all([commit.tree, tip.tree].map((each) => entryAt(repo, each, path)));
      if ((merged && !onto) || (isRecord(path) && inDispute(path)?.dispute === dispute)) files[path] = now;
      else if (isCode(path) && now?.id === last?.id) files[path] = await entryAt(repo, code, path);
    }
    const { entry, value } = configs[index] ?? {};
    const isCommitted = committed.some((config) => config.entry?.id === entry?.id);
    files[CONFIG] = isCommitted ? entry : value && { bytes: wordConfig(value, committedEnv) };
    files[turn.file] = await wordTurn(repo, each, each === opening ? { task, base } : {});
    tree = await editTree(repo, tree, files);
    if (each === lastChange) tree = await withRecordOf(repo, code, tree);
    parent = await writeTurnCommit(repo, each, tree, [
      ...(parent ? [parent] : []),
      ...(onto ? [] : commit.parents.slice(1)),
    ]);
  }
  return parent;
}

/** The whole is kept first, so that a kill in between loses nothing. */
export function keepRecord(repo: Repo, dispute: string, whole: string, toSend: string): void {
  unguarded(repo, ['update-ref', ...(whole === toSend ? ['-d', wholeRef(dispute)] : [wholeRef(dispute), whole])]);
  unguarded(repo, ['update-ref', recordRef(dispute), toSend]);
}
