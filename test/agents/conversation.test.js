// A turn of three starts. The second resumes the first, and the third finds the CLI's conversations deleted.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { draft } from '../e2e/panel/support.js';
import { answer } from '../support/repo.js';
import { CLIS } from './support/clis.js';
import { TOKENS } from './support/model.js';
import { agentOf, eventsOf, exits, install, stage, VERSIONS } from './support/stage.js';

const MODELS = { 'claude-code': 'claude-opus-4-6', gemini: 'gemini-2.5-flash', opencode: 'local/chosen' };
const ARGS = {
  'claude-code': ['--disallowedTools', 'WebSearch'],
  vibe: ['--max-turns', '20'],
  codex: ['--color', 'never'],
  gemini: ['--allowed-mcp-server-names', 'none'],
  opencode: ['--pure'],
};
const LOW_EFFORT = /"(reasoning_)?effort": ?"low"|"thinkingBudget":1024/;
const CONVERSATIONS = '.claude/projects .vibe/logs .codex/sessions .codex/*.sqlite* .gemini/tmp .local/share/opencode';
/** For each reply. Claude Code has its own prices, and the others get theirs from the test. */
const USD = { 'claude-code': 0.0075, vibe: 0.02, opencode: 0.02 };

for (const version of VERSIONS) {
  const agent = agentOf(version);

  test(`${version}: gets its settings and a long brief, resumes within a turn, and its usage counts once`, async () => {
    const model = MODELS[agent] ?? 'chosen';
    const instructions = `--help /clear !ls $HOME \`id\` @types/node é\n${'Keep the code simple.\n'.repeat(7000)}The end.`;
    const roles = { implementer: { writes: ['**'], instructions }, reviewer: { approves: true } };
    const coder = { agent, model, effort: 'low', args: ARGS[agent], env: { FLAVOUR: 'mint' } };
    const repo = stage({ coder }, { roles, limits: { usd: 5 } });
    const turn = (...ids) => draft({ next: 'critic', answers: ids.map((id) => answer(id)) });
    const replies = [`echo "[$FLAVOUR]"; ${turn('O77')}`, undefined, turn('O88'), undefined, turn(), undefined];
    const heard = await install(repo, version, () => replies[heard.length - 1]);
    const { program } = CLIS[agent];
    repo.ok(`mv ~/bin/${program} ~/real-${program}`);
    const forget = `[ $(grep -c . ~/starts) = 3 ] && (cd && rm -rf ${CONVERSATIONS})`;
    repo.write({
      [`../bin/${program}`]: `#!/bin/sh\n[ $# -gt 1 ] && echo . >> ~/starts && ${forget}\nexec ~/real-${program} "$@"\n`,
    });

    const { stdout } = await exits(3, repo, 'disput run --json "Say hello"');

    assert.equal(heard.length, replies.length);
    const [first, , resumed, , fresh] = heard;
    assert.ok(first.prompt.includes(instructions), 'the brief arrives as written');
    assert.equal(first.model, model.replace('local/', ''));
    assert.deepEqual(
      heard.filter(({ request }) => !LOW_EFFORT.test(request)).map((each) => heard.indexOf(each)),
      [],
    );
    assert.match(resumed.results[0], /\[mint\]/);
    assert.ok(/O77/.test(resumed.prompt), 'it hears of the refusal');
    assert.equal(resumed.prompt.split('The end.').length, 2, 'the brief is not repeated');
    assert.deepEqual(fresh.results, []);
    assert.ok(fresh.prompt.includes(instructions), fresh.prompt.slice(-900));
    assert.ok(fresh.prompt.includes('O88'));
    const { usage } = eventsOf(stdout).findLast(({ type }) => type === 'turn-accepted');
    assert.deepEqual([usage.inputTokens, usage.outputTokens], [6 * TOKENS.input, 6 * TOKENS.output]);
    assert.equal(usage.usd?.toFixed(4), USD[agent] && (6 * USD[agent]).toFixed(4));
    assert.equal(stdout.includes('limits.usd does not count it'), !USD[agent]);
  });
}

test.run();
