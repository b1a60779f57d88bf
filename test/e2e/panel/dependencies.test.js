import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'uvu';
import { parse } from 'yaml';
import { APPROVES, cast, closes, linesOf, objects, panel, writes } from './support.js';

const TWO = ['coder', 'critic'];
const FIXED = { answers: [{ id: 'O1', reply: 'fixed', note: 'Done' }] };
const ignoring = (lines, more) => (repo) => {
  repo.write({ '.gitignore': lines, ...more });
};

test("a seat gets a copy of node_modules, in which a workspace's package is the seat's own, and a later round gets what was installed since", () => {
  const repo = panel(
    {},
    { players: TWO, before: ignoring('node_modules/\n', { 'src/index.js': 'module.exports = __dirname;\n' }) },
  );
  repo.write({ 'node_modules/dep/index.js': 'module.exports = "first";\n' });
  repo.ok('ln -s ../src node_modules/own');
  const looks = `node -p 'require("dep") + " " + require("own").startsWith(process.cwd())' >> ~/seen; echo 'throw 1' > node_modules/dep/index.js\n`;
  cast(repo, {
    coder: [
      writes('two'),
      `sed -i.old s/first/second/ "$DISPUT_HOME/node_modules/dep/index.js"\n${writes('right', FIXED)}`,
    ],
    critic: [looks + objects('Wrong', 'grep right src/a.txt'), looks + closes('O1')],
  });
  repo.ok('disput run "Fix rounding"');
  assert.deepEqual(linesOf(repo, 'seen'), ['first true', 'second true']);
  assert.match(repo.read('node_modules/dep/index.js'), /second/);
});

test('`setup` prepares a seat in place of the copy, fenced, and its failure is told', () => {
  const setup = [
    'mkdir -p node_modules && echo "set up$NPM_TOKEN" > node_modules/state && echo locked >> src/a.txt && test ! -e ~/offline',
  ];
  const repo = panel({ setup }, { players: TWO, before: ignoring('node_modules/\n') });
  repo.write({ 'node_modules/mine': '', '../offline': '' });
  cast(repo, {
    coder: [writes('two')],
    critic: [`ls node_modules > ~/seen; cat node_modules/state >> ~/seen\n${APPROVES}`],
  });
  assert.match(repo.exits(2, 'disput run "Fix rounding"').stderr, /setup command .* failed in a seat/);
  repo.ok('rm ~/offline && disput run', { NPM_TOKEN: 'secret' });
  assert.deepEqual(linesOf(repo, 'seen'), ['state', 'set up']);
});

/** Makes a virtual environment in which the package of src/ is installed as pip's `-e` does it. */
const editable = (venv) =>
  `python3 -m venv --without-pip ${venv} && echo "$PWD/src" > "$(${venv}/bin/python -c 'import site; print(site.getsitepackages()[0])')/__editable__.calc.pth"`;
const python = ignoring('.venv/\n__pycache__/\n', { 'src/calc.py': 'VALUE = 1\n' });

test("a seat's Python imports the seat's code, whichever environment it comes from, with and without `setup`", () => {
  for (const setup of [[], [editable('.venv')]]) {
    const repo = panel({ setup }, { players: TWO, before: python });
    repo.ok(`${editable('.venv')} && ${editable('~/venv')}`);
    const where = `-c 'import calc, os; print(calc.__file__.startswith(os.getcwd()))' >> ~/seen`;
    cast(repo, {
      coder: [writes('two')],
      critic: [`.venv/bin/python -E ${where}; ~/venv/bin/python ${where}; python ${where}\n${APPROVES}`],
    });
    repo.ok('PATH=$PWD/.venv/bin:$PATH disput run "Fix rounding"');
    assert.deepEqual(linesOf(repo, 'seen'), ['True', 'True', 'True']);
  }
});

test("in a worktree, a check that imports an editable install judges the worktree's code", () => {
  const checks = ['~/venv/bin/python -c "import calc; assert calc.VALUE == 1"'];
  const repo = panel({ checks, limits: { attempts: 1 } }, { players: TWO, before: python });
  repo.ok(editable('~/venv'));
  cast(repo, { coder: [`echo 'VALUE = 22' > src/calc.py\n${writes('two')}`], critic: [APPROVES] });
  assert.match(repo.exits(4, 'disput run --worktree "Fix rounding"').stderr, /AssertionError/);
});

test('a seat has the submodules, and what they ignore', () => {
  const before = (repo) =>
    repo.ok(`git init -q ~/lib && cd ~/lib && echo old > v.txt && echo node_modules > .gitignore && git add -A && git commit -qm lib && cd - &&
      git -c protocol.file.allow=always submodule -q add ~/lib vendor/lib`);
  const repo = panel({}, { players: TWO, before });
  repo.write({ 'vendor/lib/node_modules/dep': 'first\n' });
  const looks = 'cat vendor/lib/v.txt vendor/lib/node_modules/dep >> ~/seen; git status --porcelain >> ~/seen\n';
  cast(repo, {
    coder: [writes('two'), `echo second > "$DISPUT_HOME/vendor/lib/node_modules/dep"\n${writes('right', FIXED)}`],
    critic: [looks + objects('Wrong', 'grep right src/a.txt'), looks + closes('O1')],
  });
  repo.ok('disput run "Fix rounding"');
  assert.deepEqual(linesOf(repo, 'seen'), ['old', 'first', 'old', 'second']);
});

test('a virtual environment is pointed at the seat if it ignores itself or lies in an ignored folder, also when part of it is copied again', () => {
  const repo = panel({}, { players: TWO, before: ignoring('envs/\n') });
  const pth = '.venv/lib/python3/site-packages/calc.pth';
  for (const venv of ['.venv', 'envs/a'])
    repo.write({ [`${venv}/pyvenv.cfg`]: '', [`${venv}/bin/pip`]: `#!${repo.dir}/${venv}/bin/python\n` });
  repo.write({ '.venv/.gitignore': '*\n', [pth]: `${repo.dir}/src\n` });
  const looks = `cat .venv/bin/pip envs/a/bin/pip ${pth} | sed "s|$(pwd -P)|SEAT|" >> ~/seen\n`;
  cast(repo, {
    coder: [writes('two'), `echo "$DISPUT_HOME/lib" > "$DISPUT_HOME/${pth}"\n${writes('right', FIXED)}`],
    critic: [looks + objects('Wrong', 'grep right src/a.txt'), looks + closes('O1')],
  });
  repo.ok('disput run "Fix rounding"');
  const pips = ['#!SEAT/.venv/bin/python', '#!SEAT/envs/a/bin/python'];
  assert.deepEqual(linesOf(repo, 'seen'), [...pips, 'SEAT/src', ...pips, 'SEAT/lib']);
  assert.equal(repo.read(pth), `${repo.dir}/lib\n`);
});

test('a copied link into the work tree leads into the seat, and any other leads where it did', () => {
  const repo = panel({}, { players: TWO, before: ignoring('node_modules/\nalias\n') });
  repo.ok(`mkdir node_modules ~/sibling && ln -s "$PWD/src" ~/global && ln -s "$PWD/src" alias && cd node_modules &&
    ln -s "$OLDPWD/src" absolute && ln -s ~/global linked && ln -s ../../sibling outside && ln -s /nowhere dangling`);
  const looks = `realpath alias node_modules/absolute node_modules/linked node_modules/outside | sed "s|$(pwd -P)|SEAT|" > ~/seen\n`;
  cast(repo, { coder: [writes('two')], critic: [looks + APPROVES] });
  repo.ok('disput run "Fix rounding"');
  assert.deepEqual(linesOf(repo, 'seen'), [...Array(3).fill('SEAT/src'), fs.realpathSync(`${repo.home}/sibling`)]);
});

test("in a linked worktree, a seat has what the links to the main tree's ignored files lead to", () => {
  const repo = panel({}, { players: TWO, before: ignoring('node_modules\n.env\n') });
  repo.write({ 'node_modules/dep': 'shared\n', '.env': 'KEY=1\n' });
  cast(repo, { coder: [writes('two')], critic: [`cat node_modules/dep .env > ~/seen\n${APPROVES}`] });
  repo.ok(`git worktree add -q ../feature && cd ../feature && ln -s ../project/node_modules "$OLDPWD/.env" . &&
    disput run "Fix rounding"`);
  assert.deepEqual(linesOf(repo, 'seen'), ['shared', 'KEY=1']);
});

test("the manual's recipe for databases works in the seat of the checks", () => {
  const manual = fs.readFileSync(new URL('../../../docs/panel.md', import.meta.url), 'utf8');
  const repo = panel(parse(/### Ports and databases.*?```yaml\n(.*?)```/s.exec(manual)[1]), { players: TWO });
  repo.write({
    '../fakes/createdb': '#!/bin/sh\nmkdir ~/$1\n',
    '../fakes/npm': '#!/bin/sh\ntest -d ~/$PGDATABASE && echo $PORT $PGDATABASE >> ~/seen\n',
  });
  cast(repo, {
    coder: [writes('two'), `mkdir empty\n${writes('right', FIXED)}`],
    critic: [objects('Wrong', 'grep right src/a.txt'), closes('O1')],
  });
  repo.ok('chmod +x ~/fakes/* && PATH=~/fakes:$PATH disput run "Fix rounding"');
  assert.deepEqual([...new Set(linesOf(repo, 'seen'))], ['4000 app_test_0']);
});

test.run();
