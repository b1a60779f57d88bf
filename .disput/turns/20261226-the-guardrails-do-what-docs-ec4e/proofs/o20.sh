# An agent's tag must not stand in for the dispute's branch when the person merges it.
npm run --silent build || exit 126
node --input-type=module <<'SCRIPT'
import assert from 'node:assert/strict';
import { COMMIT, Repo, writeTurn } from './test/support/repo.js';
const IMPLEMENT = `echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}`;
const APPROVE = writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' });
const repo = new Repo();
const TAG = `blob=$(echo x | git hash-object -w --stdin)
tree=$({ git ls-tree main; printf '100644 blob %s\\tunreviewed.txt\\n' "$blob"; } | git mktree)
git tag work "$(git commit-tree -p main -m Unreviewed "$tree")"
`;
repo.script(`${TAG}${IMPLEMENT}${COMMIT}`, APPROVE);
const { output } = repo.sh('disput run');
const merged = repo.sh('git switch -q main && git merge work').output;
assert.doesNotMatch(repo.ok('git ls-tree refs/heads/main'), /unreviewed/, `main got a file that no turn holds:\n${output}${merged}`);
SCRIPT
