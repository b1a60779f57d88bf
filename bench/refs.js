// What the guard costs commands that update many refs.
import { closedDisputes, repoWith } from './histories.js';
import { interleave, timeGit } from './measure.js';

const BASELINE = 'an empty sh `reference-transaction` hook';

function compare(rounds, commits, caseIn) {
  const [guarded, empty] = [true, false].map((hooks) => repoWith([...closedDisputes(1, 4), ...commits], hooks));
  empty.write({ '.git/hooks/reference-transaction': '#!/bin/sh\n' });
  return interleave(rounds, { guarded: caseIn(guarded), empty: caseIn(empty) });
}

export function fetch() {
  const ms = compare(3, [], (repo) => {
    repo.write({ '../refs': Array.from({ length: 1000 }, (_, n) => `create refs/heads/b${n} main\n`).join('') });
    repo.ok('git -C ~/origin.git update-ref --stdin < ../refs');
    return (round) => timeGit(repo, 'fetch', '-q', '--refmap=', 'origin', `refs/heads/b*:refs/remotes/r${round}/b*`);
  });
  return [['a fetch of 1,000 new refs', ms.guarded, BASELINE, ms.empty, 2]];
}

export function rebase() {
  const commits = Array.from({ length: 50 }, (_, n) => ({
    message: `Add ${n}`,
    files: { [`src/${n}.txt`]: `${n}\n` },
  }));
  const ms = compare(5, commits, (repo) => (round) => {
    const base = repo.ok(`git commit-tree -p work~50 -m "Base ${round}" work~50^{tree}`);
    return timeGit(repo, 'rebase', '-q', base);
  });
  return [['a rebase of 50 commits on an idle branch', ms.guarded, BASELINE, ms.empty, 2]];
}
