import fs from 'node:fs';
import path from 'node:path';
import { entriesOf, remove } from '../git/disk.js';
import type { Repo } from '../git/repo.js';
import { plain } from '../schema/text.js';
import { logOf } from './away.js';
import { runsOf } from './lock.js';
import { logsFolder } from './store.js';

const MAX_BYTES = 4 << 20;
const RUNS_KEPT = 10;

function prune(repo: Repo): void {
  const names = entriesOf(logsFolder(repo));
  const idOf = (name: string) => name.split('.')[0];
  // Ids begin with the time.
  const kept = [...[...new Set(names.map(idOf))].sort().slice(1 - RUNS_KEPT), ...runsOf(repo).map(({ id }) => id)];
  for (const name of names) if (!kept.includes(idOf(name))) remove(path.join(logsFolder(repo), name));
}

/** Gives the function that adds to a run's log. A full log becomes `.log.old`, in place of the one before. */
export function openLog(repo: Repo, id: string): (text: string) => void {
  const file = logOf(repo, id);
  let size = 0;
  prune(repo);
  return (text) => {
    try {
      if (size > MAX_BYTES) {
        size = 0;
        fs.renameSync(file, `${file}.old`);
      }
      const line = `${plain(text)}\n`;
      fs.mkdirSync(logsFolder(repo), { recursive: true });
      fs.appendFileSync(file, line, { mode: 0o600 });
      size += Buffer.byteLength(line);
    } catch {
      // A turn is worth more than its log. A full disk shows itself at the next write that matters.
    }
  };
}
