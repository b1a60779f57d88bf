import { BACKLOG } from '../base/paths.js';
import { Refusal } from '../base/problem.js';
import type { Source } from '../base/source.js';
import { sourceOf } from '../base/source.js';
import type { Repo } from '../git/repo.js';
import type { BacklogItem } from '../schema/backlog-item.js';
import { readWorkFile } from './work-file.js';

const saved = (repo: Repo) => readWorkFile(repo, BACKLOG) ?? sourceOf(BACKLOG, '');

/** The items of the backlog in the work tree. */
export async function savedBacklog(repo: Repo): Promise<BacklogItem[]> {
  const { readBacklog } = await import('../schema/backlog.js');
  const { value, problems } = readBacklog(saved(repo));
  if (!value) throw new Refusal(problems);
  return value;
}

/** A backlog with some of its items ticked, as a file to write. */
export async function tickItems(
  { bytes }: Source,
  items: BacklogItem[],
  note?: string,
): Promise<Record<string, string>> {
  const { tick } = await import('../schema/backlog.js');
  return { [BACKLOG]: items.reduceRight((text, item) => tick(text, item, note), Buffer.from(bytes).toString()) };
}
