// The config that judges a review. A config names the approvers and can run anything, so the work never chooses it.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { CONFIG } from '../base/paths.js';
import { Refusal } from '../base/problem.js';
import { type Source, sourceOf } from '../base/source.js';
import { type Commit, readCommit, readFile } from '../git/objects.js';
import { isAncestor, mergeBase, shortName } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { readConfig } from '../schema/config.js';
import type { Config } from '../schema/types.js';
import { listTrustedDefaults, type WorkTip } from './review-base.js';
import { configAt } from './state.js';
import { readTrustedConfig } from './trusted-config.js';
import { readWorkFile } from './work-file.js';

export interface ChosenConfig {
  from: 'project' | 'own' | 'made';
  /** Absent where nobody wrote a config, and one has to be made. */
  text?: string;
  /** Says which config was passed over. */
  warning?: string;
}

type Reviewed = WorkTip & { base: string; isOthers?: boolean };

interface Offer {
  from: ChosenConfig['from'];
  source?: Source;
  /** Whose it is, in words. */
  name: string;
}

const readConfigAt = async (repo: Repo, revision: string | undefined): Promise<Source | undefined> =>
  revision ? readFile(repo, (await readCommit(repo, revision)).tree, CONFIG) : undefined;

function isSameConfig(a: Source | undefined, b: Source | undefined): boolean {
  if (!a || !b) return false;
  if (Buffer.compare(a.bytes, b.bytes) === 0) return true;
  const { value } = readConfig(a);
  return value !== undefined && isDeepStrictEqual(value, readConfig(b).value);
}

async function findProjects(repo: Repo, defaults: string[], { branch, head, base }: Reviewed) {
  for (const ref of defaults) {
    const isUnderReview = ref === `refs/heads/${branch}` || !isAncestor(repo, mergeBase(repo, ref, head) ?? base, base);
    const source = await readConfigAt(repo, isUnderReview ? mergeBase(repo, ref, base) : ref);
    if (source) return { from: 'project', source, name: `${isUnderReview ? 'the base' : shortName(ref)}'s` } as const;
    if (isUnderReview) break;
  }
  return undefined;
}

function findOwn(): Offer {
  const file = path.join(process.env.XDG_CONFIG_HOME || path.join(os.homedir(), '.config'), 'disput', 'config.yaml');
  if (!fs.existsSync(file)) return { from: 'made', name: 'one made from the agent CLIs on PATH' };
  return { from: 'own', source: sourceOf(file, fs.readFileSync(file)), name: file };
}

function take({ from, source }: Omit<Offer, 'name'>, warning?: string): ChosenConfig {
  if (!source) return { from, warning };
  const { value, problems } = readConfig(source);
  if (!value) throw new Refusal(problems);
  return { from, text: Buffer.from(source.bytes).toString(), warning };
}

/** The default branch's, else the person's own, else a made one. Before those, a changed one that `disput init` has seen. */
export async function chooseReviewConfig(repo: Repo, work: Reviewed): Promise<ChosenConfig> {
  const defaults = listTrustedDefaults(repo);
  const offer: Offer = (await findProjects(repo, defaults, work)) ?? findOwn();
  const works = work.isOthers ? await readConfigAt(repo, work.head) : readWorkFile(repo, CONFIG);
  if (!work.isOthers && (!works || isSameConfig(works, offer.source))) return take(offer);

  const fork = offer.from === 'project' ? mergeBase(repo, defaults[0] as string, work.base) : undefined;
  const isOlder = isSameConfig(works, await readConfigAt(repo, fork));
  const persons = work.isOthers ? offer.from !== 'project' && readWorkFile(repo, CONFIG) : !isOlder && works;
  const trusted = persons && readTrustedConfig(repo);
  const isTrusted = trusted && isDeepStrictEqual(readConfig(persons).value, trusted);
  const chosen: Offer = isTrusted ? { from: 'project', source: persons, name: "your work tree's" } : offer;
  if (!works || isSameConfig(works, chosen.source)) return take(chosen);

  const advice = isOlder
    ? ', which is newer'
    : work.isOthers
      ? ''
      : '; to have it count, a person reads it and runs `disput init`';
  return take(chosen, `the work's ${CONFIG} is passed over, and this review's config is ${chosen.name}${advice}`);
}

export const parseChosen = ({ text }: ChosenConfig): Config | undefined =>
  text === undefined ? undefined : readConfig(sourceOf(CONFIG, text)).value;

/** Whether the review that ends in `tip` has the chosen config. A made one varies with who asks, so any plain cast will do. */
export async function isUnderConfig(repo: Repo, tip: Commit, chosen: ChosenConfig): Promise<boolean> {
  const config = (await configAt(repo, tip.tree))?.value;
  if (chosen.from !== 'made') return isDeepStrictEqual(config, parseChosen(chosen));
  const hasWriter = Object.values(config?.roles ?? {}).some(({ writes }) => writes);
  return (
    !hasWriter &&
    (config?.participants.every(({ agent, model, args, env }) => agent && !model && !args && !env) ?? false)
  );
}
