// Calls runFenced in the current repository with the JSON options given, and prints what came of it as JSON.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { Failure, formatFailure } from '../../build/base/messages.js';
import { checkFence, endLeftovers, runFenced, runTrusted } from '../../build/fence/index.js';

const { guardrails, check, stdinBytes, abortOn, throwOn, handleFile, trusted, replies, leftovers, beside, ...options } =
  JSON.parse(process.argv[2]);
const query = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-dir', '--git-common-dir'];
const [root, gitDir, commonDir] = execFileSync('git', query, { encoding: 'utf8' }).split('\n');
const all = { deny_commands: [], withhold_env: [], sandbox: false, ...guardrails };
const stop = new AbortController();
const lines = { stdout: [], stderr: [] };
/** The live input, which gets `replies.start` at once, and the reply to each line that has one. Null ends it. */
let input;
const reply = (line) => (replies[line] === null ? input.end() : replies[line] && input.write(replies[line]));

if (leftovers) {
  console.log(await endLeftovers(leftovers));
  process.exit();
}

try {
  if (check) checkFence(all);
  const common = { place: { root, gitDir, commonDir }, guardrails: all, seconds: 120 };
  const tell = () => fs.writeFileSync(`${process.env.HOME}/other-ended`, '');
  if (beside) runFenced({ ...common, command: ['sh', '-c', beside] }).then(tell);
  const result = await (trusted ? runTrusted : runFenced)({
    ...common,
    stdin: stdinBytes && 'x'.repeat(stdinBytes),
    signal: stop.signal,
    onSpawn: (handle) => handleFile && fs.writeFileSync(handleFile, JSON.stringify(handle)),
    onStdin:
      replies &&
      ((stream) => {
        input = stream;
        reply('start');
      }),
    onLine(line, stream) {
      if (replies) reply(line);
      if (lines[stream].length < 200) lines[stream].push(line.length > 5000 ? line.length : line);
      if (line === abortOn) stop.abort();
      if (line === throwOn) throw new Failure('the listener failed');
    },
    ...options,
  });
  console.log(JSON.stringify({ ...result, ...lines }));
} catch (error) {
  if (!(error instanceof Failure)) throw error;
  console.log(JSON.stringify({ failure: formatFailure(error) }));
}
