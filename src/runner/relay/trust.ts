// A config can run anything. So a run that takes commits from a remote plays only under a config that it has reason to trust.

import { isDeepStrictEqual } from 'node:util';
import { EXIT, Failure } from '../../base/errors.js';
import { CONFIG } from '../../base/paths.js';
import { shellQuote } from '../../base/text.js';
import type { Commit } from '../../git/objects.js';
import { readCommit } from '../../git/objects.js';
import { mergeBase, shortName } from '../../git/refs.js';
import type { Repo } from '../../git/repo.js';
import { git, records } from '../../git/run.js';
import { firstParentOf, listDefaultBranches } from '../../git/tracking.js';
import { readBranchState } from '../../record/branch-state.js';
import { checkSignature } from '../../record/signature.js';
import { configAt, stateAt } from '../../record/state.js';
import { readTrustedConfig } from '../../record/trusted-config.js';
import type { Config } from '../../schema/types.js';
import { BranchStop } from '../stop.js';

/** Whether the config at `tip` is `trusted`, or comes from it by changes that were each signed by a key trusted before. */
async function descendsFrom(repo: Repo, trusted: Config, tip: Commit): Promise<boolean> {
  if (isDeepStrictEqual((await configAt(repo, tip.tree))?.value, trusted)) return true;
  const [id] = records(git(repo, ['rev-list', '--max-count=1', tip.id, '--', CONFIG]));
  const parent = id && (await firstParentOf(repo, id));
  const keys = (parent && (await configAt(repo, parent.tree))?.value?.user_keys) || [];
  if (!id || !parent || keys.length === 0 || (await checkSignature(repo, id, keys)) !== 'trusted') return false;
  return descendsFrom(repo, trusted, parent);
}

/** The default branch, if it has the trusted config, and `tip` has changed the one that it forked with only by signatures. */
async function findNewerConfig(repo: Repo, trusted: Config, tip: Commit): Promise<string | undefined> {
  const configOf = async (id: string) => (await configAt(repo, (await readCommit(repo, id)).tree))?.value;
  for (const ref of listDefaultBranches(repo)) {
    const forked = await configOf(mergeBase(repo, ref, tip.id) ?? ref);
    if (forked && isDeepStrictEqual(await configOf(ref), trusted) && (await descendsFrom(repo, forked, tip)))
      return shortName(ref);
  }
  return undefined;
}

function outdated(where: string, main: string, isOpen: boolean): BranchStop {
  const merge = isOpen
    ? `disput decide --no-run --merge ${shellQuote(main)} "Take the new config" && disput push`
    : `git merge ${shellQuote(main)}`;
  return new BranchStop(
    `the config ${where} is older than the one on ${main}, which \`disput init\` last saw in this clone`,
    `nothing of it was run; the user brings the branch up to date with: ${merge}`,
    EXIT.broken,
  );
}

function untrusted(where: string): BranchStop {
  const message = `the config ${where} is not the one that \`disput init\` last saw in this clone, and no trusted key signed the change`;
  return new BranchStop(
    message,
    `nothing of it was run; read that ${CONFIG}, and if you trust it, check it out and run \`disput init\``,
    EXIT.broken,
  );
}

function requireTrustedConfig(repo: Repo): Config {
  const trusted = readTrustedConfig(repo);
  if (!trusted)
    throw new Failure(
      '--sync plays only under a config that a person has seen in this clone',
      `read ${CONFIG}, then run \`disput init\``,
    );
  return trusted;
}

export async function assertTrustedAt(repo: Repo, tip: Commit, where: string): Promise<void> {
  const trusted = requireTrustedConfig(repo);
  if (await descendsFrom(repo, trusted, tip)) return;
  const main = await findNewerConfig(repo, trusted, tip);
  throw main ? outdated(where, main, (await stateAt(repo, tip.tree)).open.length > 0) : untrusted(where);
}

/** For the config that a run would play under now, which on an idle branch is the work tree's. */
export async function assertTrustedHere(repo: Repo): Promise<void> {
  const { config, head, state } = await readBranchState(repo);
  if (isDeepStrictEqual(config, requireTrustedConfig(repo))) return;
  if (!head || !isDeepStrictEqual(config, state.config?.value)) throw untrusted('in the work tree');
  await assertTrustedAt(repo, head, 'of this branch');
}
