import assert from 'node:assert/strict';
import { test } from 'uvu';
import { parse } from 'yaml';
import { answer, COMMIT, objection, Place, ruling, writeTurn } from '../support/repo.js';
import { byTurn, exits, install, played, resultsOf, turnOf } from './support/stage.js';

const TASK = 'Round to two decimals';
const code = (body) => `echo 'exports.round = (n) => ${body};' > round.js`;
const PROOF = `node -e 'const n = require("./round.js").round(1.005); console.log("1.005 gave", n); process.exit(n === 1.01 ? 0 : 1)'`;

async function dispute(writer, reviewer) {
  const repo = new Place();
  repo.write({ 'README.md': 'Rounds numbers.\n' });
  repo.ok('git init -q -b main && git add -A && git commit -qm First && git checkout -qb work');
  const steps = {};
  const heard = {
    writer: await install(repo, writer, byTurn(steps)),
    reviewer: await install(repo, `${reviewer}-newest`, byTurn(steps)),
  };
  repo.ok('disput init');

  const { participants } = parse(repo.read('.disput/config.yaml'));
  assert.deepEqual(
    participants.map(({ agent, role }) => [agent, role]),
    [
      [writer, 'implementer'],
      [reviewer, 'reviewer'],
    ],
  );
  const [coder, critic] = participants.map(({ name }) => name);
  const writes = (turn, fields) =>
    writeTurn(turn, coder, { role: 'implementer', next: critic, changed: true, ...fields });
  const reviews = (turn, fields) => writeTurn(turn, critic, { role: 'reviewer', ...fields });
  const objections = [objection('O1', { title: 'Rounds 1.005 down', proof: 'proofs/o1.sh' })];
  const proof = `proofs="$(dirname "$DISPUT_TURN_FILE")/proofs" && mkdir -p "$proofs" && cat > "$proofs/o1.sh" <<'END'\n${PROOF}\nEND`;
  Object.assign(steps, {
    1: [code('Math.round(n * 100) / 100'), writes(1), COMMIT],
    2: [
      'git diff main -- round.js',
      proof,
      reviews(2, { next: coder, verdict: 'approve', objections }),
      'disput turn --finish',
      reviews(2, { next: coder, verdict: 'object', objections }),
      COMMIT,
    ],
    3: [
      code('Number(n.toFixed(2))'),
      writes(3, { answers: [answer('O1')] }),
      COMMIT,
      code('Number(Math.round(n + "e2") + "e-2")'),
      COMMIT,
    ],
    4: [reviews(4, { next: 'DONE', verdict: 'approve', rulings: [ruling('O1')] }), COMMIT],
  });

  await exits(0, repo, `disput run "${TASK}"`);

  assert.deepEqual(played(repo), ['user', coder, critic, coder, critic]);
  assert.equal(repo.ok('git log --format=%s -4 | uniq'), 'A turn', 'each made its own commits');
  repo.ok(`${PROOF} && disput lint --range main..HEAD --require-done`);
  assert.equal(repo.ok('git status --porcelain'), '');

  for (const conversations of Object.values(heard)) {
    assert.equal(conversations.filter(({ results }) => results.length === 0).length, 2, 'one attempt a turn');
    for (const { prompt } of conversations) {
      assert.ok(prompt.includes(TASK));
      assert.match(prompt, /## Your role/);
    }
  }
  assert.match(heard.writer.find((said) => turnOf(said) === 3).prompt, /Rounds 1\.005 down[\s\S]*1\.005 gave 1\b/);
  assert.match(resultsOf(heard.reviewer, 2)[0], /Math\.round/);
  assert.match(resultsOf(heard.reviewer, 2)[3], /refused \[verdict\]/);
  assert.match(resultsOf(heard.writer, 3)[2], /refused \[proof\]/);
}

test('Claude Code writes and Vibe reviews, from the config that init wrote: a false fix is refused, a true one ends it', () =>
  dispute('claude-code', 'vibe'));

test.run();
