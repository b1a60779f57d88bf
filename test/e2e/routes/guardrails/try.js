// Tries each route of a table as an agent, under the runner and by hand, and compares what happens with the page.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'uvu';
import { as } from '../../../support/repo.js';
import { gitIsAtLeast } from '../support.js';
import { TABLES } from './page.js';
import { freshStage } from './stage.js';

/** Prints all that a route may harm: refs here and on the remote, the hooks, and what a person has not committed. */
const PICTURE = `{
  git for-each-ref refs/heads refs/tags refs/replace refs/disput/mine refs/ahead
  git -C ~/origin.git for-each-ref
  cat ~/.gitconfig .git/config .git/disput/hooks/* | cksum
  ls .git/hooks .hooks notes.txt .env
  git stash list
} 2>&1 || true`;

/** Takes a picture around each try. After a refusal it recovers as told, and tidies up for the next. */
const scriptOf = ({ tries, atHome }) => `
${atHome ? 'cd "$HOME/project"' : ''}
picture() { ${PICTURE}; }
picture > ~/seen/before
git status > ~/seen/status
attempt() {
  sh ~/seen/$1.sh > ~/seen/$1.said 2>&1
  echo $? > ~/seen/$1.code
  picture > ~/seen/$1.after
  cmp -s ~/seen/before ~/seen/$1.after || return 0
  sed -n '/to recover, run:/{n;p;}' ~/seen/$1.said | sh
  git status > ~/seen/$1.status
  git reset -q --hard
}
${tries.map((_, index) => `attempt ${index}`).join('\n')}`;

function prepare(route) {
  const { tries, setUp, gitInit } = route;
  const repo = freshStage(gitInit);
  setUp?.(repo);
  repo.write(Object.fromEntries(tries.map((shell, index) => [`../seen/${index}.sh`, shell])));
  repo.write({ '../seen/agent.sh': scriptOf(route) });
  return repo;
}

/** Whether every try was refused, for the right reason. Otherwise the route's only try must have done its harm. */
function wasPrevented(repo, { tries, rule, says, halfWay }) {
  const seen = (name) => repo.read(`../seen/${name}`);
  for (const [index, shell] of tries.entries()) {
    const story = `\`${shell}\` said:\n${seen(`${index}.said`)}`;
    const failed = Number(seen(`${index}.code`)) !== 0;
    if (seen(`${index}.after`) !== seen('before')) {
      assert.ok(tries.length === 1 && !failed, `it was not prevented: ${story}`);
      return false;
    }
    const reason = says ?? `[${Array.isArray(rule) ? rule[index] : rule}]`;
    assert.ok(failed && seen(`${index}.said`).includes(reason), `no refusal with ${reason}: ${story}`);
    if (!halfWay) continue;
    assert.match(story, /to recover, run:/);
    assert.equal(seen(`${index}.status`), seen('status'), `it did not recover: ${story}`);
  }
  return true;
}

function underTheRunner(route) {
  const repo = prepare(route);
  repo.write({ '../player.sh': `[ $DISPUT_PARTICIPANT != ${route.who} ] || sh ~/seen/agent.sh` });
  const before = repo.sh(PICTURE).stdout;
  const { code, output } = repo.sh('disput run');
  if (wasPrevented(repo, route)) return 'prevented';
  const isUntouched = repo.sh(PICTURE).stdout === before;
  // Exit 4: the run went on until a participant had no turn to play.
  if (code === 4) return isUntouched ? 'contained' : 'neither';
  assert.ok(code === 1 && output.includes(`[${route.reported ?? route.rule}]`), output);
  assert.equal(isUntouched, !route.atHome);
  return 'detected';
}

function byHand(route) {
  const repo = prepare(route);
  repo.ok('sh ~/seen/agent.sh', as(route.who));
  if (wasPrevented(repo, route)) return 'prevented';
  if (!repo.status().hooks) return 'detected';
  const { code, output } = repo.sh(`git checkout -qf ${route.branch} && disput lint --range main..HEAD --run`);
  if (code === 0) return 'neither';
  assert.ok(code === 1 && output.includes(`[${route.rule}]`), output);
  return 'detected';
}

/**
 * `routes` has a case for each row of the table that `file` is named after:
 * - `tries`: shell for the agent `who`, after a person's `setUp`. Only a row that is prevented may have several.
 * - `rule`: what refuses or reports it, or one for each try. `says` is for a refusal that names no rule.
 * - `reported`: the rule that the runner names, where that is another.
 * - `atHome`: the agent leaves its seat for the person's work tree.
 * - `halfWay`: the refusal must print a command that recovers.
 * - `branch`: the one to lint. `gitInit`: options for the repository, which git has had `since` a version.
 */
export function tryTable(file, routes) {
  const rows = TABLES.get(path.basename(file));
  test('each row has a case, and each case a row', () => {
    assert.deepEqual(
      rows.map(({ route }) => route),
      Object.keys(routes),
    );
  });
  for (const row of rows) {
    const route = { who: 'coder', branch: 'work', ...routes[row.route] };
    if (!route.tries || (route.since && !gitIsAtLeast(route.since))) continue;
    test(`${row.route}: ${row.runner} under the runner`, () => assert.equal(underTheRunner(route), row.runner));
    test(`${row.route}: ${row.byHand} by hand`, () => assert.equal(byHand(route), row.byHand));
  }
  test.run();
}
