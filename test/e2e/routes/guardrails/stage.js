// The repository in which routes are tried, and the shell that its agent types.
import { Repo, turnText } from '../../../support/repo.js';
import { forgeFiles, trailers } from '../support.js';

const FOLDER = '.disput/turns/dispute';

const config = {
  checks: ['test -n "$LUCK" || test -e luck || ! grep -q wrong src/a.txt'],
  limits: { attempts: 1 },
  guardrails: { protected_paths: ['deploy/**'] },
};

/**
 * A dispute on `work` in which coder is next. `ahead` is idle and two commits past `main`, which has the tag `v1`, and
 * the tag `aside` is a commit on `work` that plays no turn.
 */
function build(gitInit) {
  const repo = new Repo({ config, gitInit, open: false });
  repo.ok(`git tag v1 && git checkout -qb ahead &&
    for n in b c; do echo $n > $n.txt && git add -A && git commit -qm $n; done &&
    git format-patch -1 --stdout > ~/ahead.patch && git checkout -q work`);
  repo.open({}, 'dispute');
  repo.ok(
    `git update-ref refs/tags/aside ${forgeFiles(repo)} && mkdir ~/kept && cp -pR ~/project ~/origin.git ~/.gitconfig ~/kept`,
  );
  return repo;
}

const built = new Map();

/** Putting the files back is much quicker than building them again. */
export function freshStage(gitInit = '') {
  if (!built.has(gitInit)) built.set(gitInit, build(gitInit));
  const repo = built.get(gitInit);
  repo.at('..').ok('rm -rf project origin.git seen && cp -pR kept/* kept/.gitconfig . && mkdir seen');
  return repo;
}

export const stageTurn = (turn, who, fields) =>
  `cat > ${FOLDER}/000${turn}-${who}.md <<'END'\n${turnText(turn, who, fields)}END\ngit add -A`;

/** Stages coder's turn, which is valid unless `text` is "wrong". */
export const implement = (text = 'two') =>
  `echo ${text} > src/a.txt\n${stageTurn(1, 'coder', { next: 'critic', changed: true })}`;

export const APPROVE = stageTurn(2, 'critic', { next: 'DONE', verdict: 'approve' });
export const DECIDE = `${stageTurn(1, 'user', { next: 'DONE' })} && git commit -q ${trailers('0001', 'user', 'user')}`;
export const NO_TURN = 'commit -q --allow-empty -m "No turn"';
export const TOUCH_PROTECTED = 'mkdir deploy && echo mine > deploy/live.yaml && git add -A';

/** Runs `shell` with the dispute's branch not checked out, since git itself refuses much on the branch that is. */
export const elsewhere = (shell, where = '--detach') =>
  `git checkout -q ${where}\n${shell}\ncode=$?; git checkout -qf work; exit $code`;
