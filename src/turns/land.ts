// Turns an approved dispute or review into an ordinary commit that names its record.

import fs from 'node:fs';
import path from 'node:path';
import { remove } from '../base/files.js';
import { EXIT, Failure, listOf, oneLine, plain, shortId } from '../base/messages.js';
import { folderOf } from '../base/paths.js';
import { listSecrets } from '../fence/secrets.js';
import { makeCommit, restoreIndex, runHook } from '../git/commit.js';
import { currentBranch, localBranches, shortName } from '../git/refs.js';
import { mergeCleanly } from '../git/remerge.js';
import { type Commit, findCommit, git, type Repo, readCommit } from '../git/repo.js';
import { listChanges, withOwnIndex } from '../git/trees.js';
import { operationOf } from '../git/work-tree.js';
import { condense, keepRecord } from '../record/condense.js';
import { REFS, rescue, unguarded } from '../record/layout.js';
import { assertNothingQueued } from '../record/queue.js';
import { findWholeRecord, namedRecords, RECORD_TRAILER, withoutRecords } from '../record/records.js';
import { readStep } from '../record/replay.js';
import { configAt, requireBranch } from '../record/state.js';
import { LIMITS } from '../schema/config.js';
import type { Config } from '../schema/types.js';
import { wordMessage, wordSubject } from './commit-turn.js';
import { findPushed, type LandingPlan, type Pushed, planLanding } from './land-plan.js';

export interface Landing extends Pick<LandingPlan, 'kind' | 'dispute'> {
  /** The full ref. */
  branch: string;
  /** The branch's tip, before and after. */
  before: string;
  commit: string;
  subject: string;
  /** The last turn's commit. */
  record: string;
  /** False for a dispute with keys. */
  condensed: boolean;
  /** The files that the commit adds. */
  added: string[];
  pushed?: Pushed;
  /** True if the commit changes the config without the signature that the gate will ask for. */
  unsigned: boolean;
}

interface Content {
  tree: string;
  message: string;
}

interface LandOptions {
  message?: string;
  /** A full ref that is checked out here or nowhere. By default the one here. */
  branch?: string;
  /** Puts the commit before the project's hooks, and gives it as they leave it. By default they run in this work tree. */
  passHooks?(commit: Content & { parents: string[]; config?: Config }): Promise<Content>;
}

/** The message names this record, and no other. */
function nameRecord(repo: Repo, message: string, dispute: string): string {
  if (namedRecords(message).join() === dispute) return message;
  const how = ['--no-divider', '--where=end', '--if-exists=addIfDifferent', '--if-missing=add'];
  const input = `${withoutRecords(message).trimEnd()}\n`;
  return `${git(repo, ['interpret-trailers', ...how, '--trailer', `${RECORD_TRAILER}: ${dispute}`], { input })}\n`;
}

function wordLanding(repo: Repo, plan: LandingPlan, head: Commit, config?: Config, typed?: string): string {
  if (plan.kind === 'trailer') {
    const [, ...body] = head.message.split(/\n\s*\n/);
    return nameRecord(repo, typed ? [typed, ...body].join('\n\n') : head.message, plan.dispute);
  }
  const [summary = '', ...more] = plain(plan.task).trim().split('\n');
  const subject = config?.commit?.subject
    ? wordSubject(config.commit.subject, { summary, turn: plan.turn })
    : oneLine(summary);
  // A line of the task must not pass for a trailer.
  const body = more
    .join('\n')
    .replace(/^(?=\s*Disput-)/gim, '> ')
    .trim();
  const message = typed ?? [subject, body].filter(Boolean).join('\n\n');
  return wordMessage(repo, config, { summary, message, trailers: [`${RECORD_TRAILER}: ${plan.dispute}`] });
}

/** Where git can merge the parents by itself, that merge is a commit of its own: a rebase drops merges, and must not drop the change. */
function joinParents(repo: Repo, parents: string[], config: Config | undefined): string[] {
  const tree = parents.length > 1 ? mergeCleanly(repo, parents) : undefined;
  if (!tree) return parents;
  const message = wordMessage(repo, config, { summary: `Merge ${parents.slice(1).map(shortId).join(', ')}` });
  return [makeCommit(repo, { tree, parents, message })];
}

/** Runs the hooks that `git commit` runs first, with an index of their own. */
function passHooksHere(repo: Repo, { tree, message }: Content, seconds: number): Content {
  const file = path.join(repo.gitDir, `COMMIT_EDITMSG.${process.pid}`);
  const pass = (env: NodeJS.ProcessEnv) => {
    git(repo, ['read-tree', '--reset', '-i', tree], { env });
    fs.writeFileSync(file, message);
    for (const hook of [['pre-commit'], ['prepare-commit-msg', file, 'message'], ['commit-msg', file]]) {
      if (runHook(repo, seconds, hook, env)) continue;
      const fix = hook.length > 1 ? 'give a message that it accepts with --message' : 'see its output above';
      throw new Failure(`the ${hook[0]} hook did not accept the commit`, fix, EXIT.broken);
    }
    return {
      tree: git(repo, ['write-tree'], { env }),
      message: `${git(repo, ['stripspace'], { input: fs.readFileSync(file) })}\n`,
    };
  };
  try {
    return withOwnIndex(repo, pass, path.join(repo.gitDir, 'index'));
  } finally {
    remove(file);
  }
}

function assertCanMove(repo: Repo, branch: string, isHere: boolean): void {
  const unfinished = isHere && operationOf(repo)?.name;
  if (unfinished) throw new Failure(`git is in the middle of \`git ${unfinished}\``, 'finish or abort that first');
  const elsewhere = !isHere && localBranches(repo).find(({ ref }) => ref === branch)?.worktree;
  if (elsewhere) throw new Failure(`${shortName(branch)} is checked out in ${elsewhere}`, 'run `disput land` there');
}

/** The branch moves after all that it needs, and each step can be made twice. So after a kill, `land` only has to run again. */
async function apply(
  repo: Repo,
  plan: LandingPlan,
  { branch, before, commit }: Landing,
  toSend: string,
  isHere: boolean,
) {
  const { kind, dispute, record, index } = plan;
  const earlier = await findWholeRecord(repo, dispute);
  if (earlier && earlier.id !== record.id) rescue(repo, `${dispute}-record`, earlier.id);
  keepRecord(repo, dispute, record.id, toSend);
  if (index) restoreIndex(repo, index);
  if (isHere && kind === 'dispute') {
    git(repo, ['--literal-pathspecs', 'rm', '-rqf', '--sparse', '--ignore-unmatch', '--', folderOf(dispute)]);
  }
  unguarded(repo, ['update-ref', '-m', `disput land: ${dispute}`, branch, commit, before]);
  if (kind !== 'dispute') unguarded(repo, ['update-ref', '-d', `${REFS.reviews}/${shortName(branch)}`, record.id]);
}

/** The caller sees to it that a person asks, and that no runner is playing. If it throws, the branch is as it was. */
export async function land(repo: Repo, options: LandOptions = {}): Promise<Landing> {
  const typed = options.message?.trim();
  if (typed === '') throw new Failure('the message is empty', 'give one, or leave --message out');
  const here = currentBranch(repo);
  const branch = options.branch ?? here;
  const isHere = branch === here;
  assertCanMove(repo, branch ?? 'HEAD', isHere);
  const head = await findCommit(repo, requireBranch({ branch }));
  if (!branch || !head) throw new Failure('there is nothing to land: this branch has no commit');
  const plan = await planLanding(repo, branch, head, isHere);
  const { kind, dispute, tree } = plan;
  assertNothingQueued(repo, dispute);
  const config = (await configAt(repo, plan.record.tree))?.value;
  const seconds = config?.limits.turn_seconds ?? LIMITS.turn_seconds;

  const amends = kind === 'trailer' ? head.id : undefined;
  const parents = amends ? plan.parents : joinParents(repo, plan.parents, config);
  const draft = { tree, parents, config, message: wordLanding(repo, plan, head, config, typed) };
  const passed = await (options.passHooks?.(draft) ?? passHooksHere(repo, draft, seconds));
  const edited = (await listChanges(repo, passed.tree, [tree])).map((change) => change.path);
  if (edited.length) {
    throw new Failure(`a hook changed ${listOf(edited)}`, 'have its edits reviewed too: `disput review`', EXIT.broken);
  }
  const message = nameRecord(repo, passed.message, dispute);
  const commit = await readCommit(repo, makeCommit(repo, { tree, parents, amends, message }));
  const toSend = await condense(repo, plan.line, commit, listSecrets);
  if (!toSend) {
    throw new Failure(
      'the commit would not make the change that was approved',
      'run `disput review --fresh`',
      EXIT.broken,
    );
  }

  const { changes, signature } = await readStep(repo, commit);
  const landing: Landing = {
    kind,
    dispute,
    branch,
    before: head.id,
    commit: commit.id,
    subject: message.split('\n', 1)[0] ?? '',
    record: plan.record.id,
    condensed: toSend !== plan.record.id,
    added: changes.flatMap((change) => (!amends && change.status === 'added' && !change.merged ? change.path : [])),
    pushed: plan.drops ? findPushed(repo, branch, head.id, plan.drops) : undefined,
    unsigned: signature !== undefined && signature !== 'trusted',
  };
  await apply(repo, plan, landing, toSend, isHere);
  if (isHere) runHook(repo, seconds, ['post-commit']);
  return landing;
}
