import type { Repo } from '../../git/repo.js';
import type { ReviewRequest } from '../../runner/review/review.js';
import type { Work } from '../../runner/review/work.js';
import { makeReviewConfig } from '../init/config-text.js';
import { openProjectAt } from '../init/project/files.js';
import { suggestCommands } from '../init/project/index.js';

/** The config for work that has none. It has the base's checks too, so that the work cannot take one away. */
export function makeConfigFor(repo: Repo, work: Work, warn: (text: string) => void): ReviewRequest['made'] {
  if (work.config.from !== 'made') return undefined;
  const checksAt = (tree: string) => suggestCommands(repo.root, openProjectAt(repo, tree)).checks;
  const [checksOfBase, own] = [checksAt(work.base), checksAt(work.tree)];
  for (const check of checksOfBase.filter((each) => !own.includes(each)))
    warn(
      `the base has the check \`${check}\` and the work has not, so it runs; \`disput init\` lets you choose the checks`,
    );
  const text = makeReviewConfig(repo.root, [...new Set([...checksOfBase, ...own])]);
  return text === undefined ? undefined : { text, checksOfBase };
}
