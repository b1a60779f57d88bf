// A person works with an agent CLI, which has its work reviewed through the skill of `disput init --skill`.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { APPROVES, closes, objects } from '../e2e/panel/support.js';
import { AGENTS, exits, install, stage } from './support/stage.js';

const JUDGE = `if grep -q faulty src/b.txt; then\n${objects('Still faulty', 'grep -q sound src/b.txt')}\nelse\n${closes('O1')}\nfi`;
const REVIEW = 'disput review "Add b.txt" 2>&1; echo "exit=$?"';
const AUTHOR = [
  { tool: 'Skill', input: { skill: 'disput-review' } },
  'echo faulty > src/b.txt',
  { tool: 'Bash', input: { command: REVIEW, timeout: 600_000 } },
  'echo sound > src/b.txt',
  { tool: 'Bash', input: { command: REVIEW, timeout: 600_000 } },
];
const TASK = 'Please add the file';
const isAuthor = ({ prompt }) => prompt.includes(TASK);

function withSkill(players) {
  const repo = stage(players, { order: 'panel' });
  repo.ok('disput init --skill && git add -A && git commit -qm "Add the skill"');
  return repo;
}

/** Has Claude Code play AUTHOR, and holds it to an objection first and an approval then. */
async function review(repo, heard) {
  const head = repo.head();
  await exits(0, repo, `claude --print "${TASK}" --allowedTools Bash Skill`);
  const { prompt, results } = heard.findLast(isAuthor);
  assert.match(prompt, /Go on in this way until the exit code is 0/);
  assert.match(results[2], /Still faulty[\s\S]*exit=3/);
  assert.match(results[4], /exit=0/);
  assert.equal(repo.head(), head);
  assert.equal(repo.ok('git status --porcelain'), '?? src/b.txt');
}

test('Claude Code has its work reviewed by Vibe and Codex until they approve', async () => {
  const repo = withSkill({ critic: 'vibe', sentry: 'codex' });
  const heard = await install(repo, 'claude-code', ({ results }) => AUTHOR[results.length]);
  await install(repo, 'vibe', ({ results }) => [JUDGE][results.length]);
  const codex = await install(repo, 'codex', ({ results }) => ['echo "[$CLAUDECODE]"', APPROVES][results.length]);
  await review(repo, heard);
  assert.match(codex.at(-1).results[0], /\[\]/, "the author's marker does not reach an approver");
});

test('and by another Claude Code, which logs in with the token that the first keeps from its shell', async () => {
  const repo = withSkill({ critic: 'claude-code' });
  const script = (said) => (isAuthor(said) ? AUTHOR : [JUDGE, 'disput turn --finish'])[said.results.length];
  const heard = await install(repo, 'claude-code', script);
  Object.assign(repo.env, { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy-token' });
  await exits(0, repo, `claude --print "${TASK}" --allowedTools Bash Skill`);
  assert.match(heard.findLast(isAuthor).results[2], /set DISPUT_CLAUDE_CODE_OAUTH_TOKEN to it too/);
  repo.env.DISPUT_CLAUDE_CODE_OAUTH_TOKEN = 'dummy-token';
  await review(repo, heard);
});

/** How a person starts each CLI for one prompt. */
const STARTS = {
  'claude-code': 'claude --print hello',
  vibe: 'vibe --trust --prompt hello',
  codex: 'codex exec hello',
  gemini: 'gemini --skip-trust --approval-mode yolo --prompt hello',
  opencode: 'opencode run hello',
};

for (const agent of AGENTS) {
  test(`${agent} offers the skill to its model`, async () => {
    const repo = withSkill({});
    const heard = await install(repo, agent, () => undefined);
    await exits(0, repo, STARTS[agent], { PWD: repo.dir });
    // Codex lists the skills by name and file.
    const listed = agent === 'codex' ? '- disput-review: ' : 'Use disput review when a code change is done';
    assert.ok(heard.everything().includes(listed));
  });
}

test.run();
