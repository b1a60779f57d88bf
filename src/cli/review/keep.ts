// `disput review --keep`: an approver's test becomes a file of the work tree.

import fs from 'node:fs';
import path from 'node:path';
import { Failure } from '../../base/errors.js';
import { statOrNothing } from '../../base/files.js';
import { folderOf } from '../../base/paths.js';
import { entryAt, readEntry } from '../../git/objects.js';
import type { Repo } from '../../git/repo.js';
import { ledgerOf } from '../../protocol/ledger.js';
import { findTestPathFault } from '../../protocol/rules/format.js';
import { judgeKept, type KeptDispute } from '../../record/catalog.js';
import { configAt } from '../../record/state.js';
import { readWorkFile, writeWorkFile } from '../../record/work-file.js';
import { print } from '../output.js';

/** `ids` may hold `ALL`. No file is overwritten. */
export async function keepTests(repo: Repo, kept: KeptDispute, ids: string[]): Promise<void> {
  const { dispute } = await judgeKept(repo, kept);
  const config = (await configAt(repo, kept.head.tree))?.value;
  const tested = ledgerOf(dispute.turns, config).objections.filter(({ test }) => test);
  const lacking = ids.find((id) => !tested.some((each) => id === 'ALL' || each.id === id));
  if (lacking)
    throw new Failure(
      lacking === 'ALL'
        ? 'no objection of this review has a test'
        : `this review has no objection ${lacking} with a test`,
      tested.length ? `these have one: ${tested.map(({ id }) => id).join(', ')}` : undefined,
    );
  const inTheWay: string[] = [];
  for (const { id, test = '', testCopy } of tested.filter(({ id }) => ids.includes(id) || ids.includes('ALL'))) {
    const entry = await entryAt(repo, kept.head.tree, `${folderOf(dispute.name)}/${testCopy}`);
    const source = entry && (await readEntry(repo, entry, test));
    if (!source || source.bytes.length < source.size || !config || findTestPathFault(test, config))
      throw new Failure(`the record has no sound copy of ${test}, the test of ${id}`);
    const file = path.join(repo.root, test);
    if (!statOrNothing(file)) {
      writeWorkFile(repo, test, Buffer.from(source.bytes));
      if (entry.mode === '100755') fs.chmodSync(file, 0o755);
      print(`kept the test of ${id} as ${test}`);
    } else if (Buffer.from(source.bytes).equals(readWorkFile(repo, test)?.bytes ?? Buffer.alloc(0)))
      print(`${test} is the test of ${id} already`);
    else inTheWay.push(`${test} (${id})`);
  }
  if (inTheWay.length)
    throw new Failure(
      `another file is in a test's place, and stays: ${inTheWay.join(', ')}`,
      'move it, then try again',
    );
}
