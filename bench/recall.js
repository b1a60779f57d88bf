// Reviews a commit that is known to be faulty, with your own agent CLIs, and holds the objections against its later fix.
// The config is chosen as in any review: the one before that commit, else your own, else a made one. It costs a review.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';

const DISPUT = fileURLToPath(new URL('../dist/disput.cjs', import.meta.url));

/** An objection touches the fix if its line is at most this far from one that the fix changes. */
const NEAR = 3;

const command = new Command('npm run bench:recall --')
  .argument('<repository>', 'a path or a URL')
  .argument('<faulty>', 'the commit that brought the fault')
  .argument('<fix>', 'the commit that fixed it')
  .option('--setup <command>', 'installs the dependencies, which proofs need: such as "npm ci"')
  .parse();

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'disput-recall-'));
const work = path.join(scratch, 'work');
fs.mkdirSync(work);

const run = (program, args, stderr = 'pipe') =>
  spawnSync(program, args, { cwd: work, encoding: 'utf8', maxBuffer: 1 << 28, stdio: ['ignore', 'pipe', stderr] });

const disput = (args, stderr) => run(process.execPath, [DISPUT, ...args], stderr);

function git(...args) {
  const { status, stdout, stderr } = run('git', args);
  if (status !== 0) throw new Error(`git ${args.join(' ')}: ${stderr.trim()}`);
  return stdout.trim();
}

/** Leaves the faulty commit on the branch `work` and its parent on `main`, with no later object. Gives the fix's id. */
function checkOut(repository, faulty, fix) {
  const isLocal = fs.existsSync(repository);
  const source = isLocal ? repository : path.join(scratch, 'source.git');
  if (!isLocal) git('clone', '-q', '--bare', '--', repository, source);
  const resolve = (name) => git('-C', source, 'rev-parse', '--verify', '--end-of-options', `${name}^{commit}`);
  const [faultyId, fixId] = [faulty, fix].map(resolve);
  git('init', '-q', '-b', 'main', `--object-format=${git('-C', source, 'rev-parse', '--show-object-format')}`);
  git('fetch', '-q', '--no-tags', '--no-write-fetch-head', '--update-shallow', '--', source, faultyId);
  git('switch', '-qc', 'work', faultyId);
  git('branch', 'main', 'HEAD^');
  if (!isLocal) fs.rmSync(source, { recursive: true });
  return fixId;
}

function review(setup) {
  if (setup && run('sh', ['-c', setup], 'inherit').status !== 0) throw new Error(`${setup} failed`);
  git('reset', '-q', '--hard');
  git('clean', '-qfd');
  const { status, stdout } = disput(['review', '--json', '--base', 'main'], 'inherit');
  const result = status === 0 || status === 3 ? JSON.parse(stdout) : {};
  if (!result.dispute) throw new Error(`no approver saw the commit: disput review exited ${status}\n${stdout}`);
  return result.objections;
}

/** Puts the fix alone on top of the faulty commit, uncommitted. Gives the lines that it changes there, by file. */
function applyFix(repository, fixId) {
  git('fetch', '-q', '--no-tags', '--update-shallow', '--', repository, fixId);
  if (run('git', ['cherry-pick', '--no-commit', '--mainline=1', '-Xtheirs', fixId]).status !== 0) {
    console.log('The fix does not apply alone, so all that came before it counts as part of it.');
    git('reset', '-q', '--hard');
    git('read-tree', '--reset', '-u', fixId);
  }
  const diff = ['--literal-pathspecs', 'diff-index', '--cached', 'HEAD'];
  const rangesIn = (file) =>
    [...git(...diff, '-U0', '--text', '--', file).matchAll(/^@@ -(\d+)(?:,(\d+))?/gm)].map(([, start, length = 1]) => [
      Number(start),
      Number(start) + Math.max(Number(length) - 1, 0),
    ]);
  const files = git(...diff, '--name-only', '-z').split('\0');
  return new Map(files.filter(Boolean).map((file) => [file, rangesIn(file)]));
}

function touches(fixed, where) {
  const [, file, first, last = first] = /^(.+?):(\d+)(?:-(\d+))?/.exec(where ?? '') ?? [];
  return fixed.get(file)?.some(([start, end]) => Number(last) >= start - NEAR && Number(first) <= end + NEAR) ?? false;
}

function measure([given, faulty, fix], { setup }) {
  // npm runs a script in the package's folder, and tells where it was called.
  const local = path.resolve(process.env.INIT_CWD ?? '.', given);
  const repository = fs.existsSync(local) ? local : given;
  const fixId = checkOut(repository, faulty, fix);
  const objections = review(setup);
  const fixed = applyFix(repository, fixId);
  const rows = objections.map(({ id, severity, where, title, proof }) => {
    const isNear = touches(fixed, where);
    const passes = proof && disput(['review', '--proof', id]).status === 0;
    const evidence = proof ? `its proof ${passes ? 'passes' : 'still fails'} with the fix` : 'no proof';
    console.log(`${id} (${severity}) ${JSON.stringify(title)} at ${JSON.stringify(where ?? null)}`);
    console.log(`  ${isNear ? "touches the fix's lines" : 'elsewhere'}; ${evidence}`);
    return { isNear, proof, passes };
  });
  const count = (key) => rows.filter((row) => row[key]).length;
  console.log(`objections that touch the fix's lines: ${count('isNear')} of ${rows.length}`);
  console.log(`proofs that the fix makes pass: ${count('passes')} of ${count('proof')}`);
}

try {
  measure(command.args, command.opts());
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
} finally {
  // The review's seats lie outside the scratch folder.
  if (fs.existsSync(path.join(work, '.git'))) disput(['uninstall']);
  fs.rmSync(scratch, { recursive: true, force: true });
}
