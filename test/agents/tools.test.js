import assert from 'node:assert/strict';
import { test } from 'uvu';
import { writeTurn } from '../support/repo.js';
import { byTurn, exits, inSeat, install, resultsOf, stage } from './support/stage.js';

const TURN = writeTurn(1, 'coder', { next: 'critic', changed: true });

/** A server of the Model Context Protocol, with one tool. */
const MCP_SERVER = `require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'notes', version: '1' } },
    'tools/list': { tools: [{ name: 'look', description: 'Looks', inputSchema: { type: 'object', properties: {} } }] },
    'tools/call': { content: [{ type: 'text', text: 'found in the notes' }] },
  };
  const reply = results[method] ? { result: results[method] } : { error: { code: -32601, message: 'unknown' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
});
`;

test('claude-code: keeps MCP tools, notebooks, skills and dot files, short of its own deny rules', async () => {
  const repo = stage({ coder: 'claude-code' });
  const notebook = { cells: [], metadata: {}, nbformat: 4, nbformat_minor: 5 };
  repo.write({
    '../mcp.cjs': MCP_SERVER,
    '../.claude.json': JSON.stringify({ mcpServers: { notes: { command: 'node', args: [`${repo.home}/mcp.cjs`] } } }),
    '../.claude/settings.json': JSON.stringify({ permissions: { deny: ['Bash(touch:*)'], ask: ['Bash(mkdir:*)'] } }),
    '../.claude/skills/tidy/SKILL.md': '---\nname: tidy\ndescription: Tidies\nallowed-tools: Bash\n---\nTidy up.\n',
  });
  const write = (name) => (seat) => ({ tool: 'Write', input: { file_path: `${seat}/${name}`, content: '{}\n' } });
  const steps = {
    mcp: { tool: 'mcp__notes__look', input: {} },
    skill: { tool: 'Skill', input: { skill: 'tidy' } },
    made: `echo '${JSON.stringify(notebook)}' > n.ipynb`,
    read: (seat) => ({ tool: 'Read', input: { file_path: `${seat}/n.ipynb` } }),
    notebook: (seat) => ({
      tool: 'NotebookEdit',
      input: { notebook_path: `${seat}/n.ipynb`, edit_mode: 'insert', cell_type: 'code', new_source: 'print(1)' },
    }),
    editor: write('.vscode/settings.json'),
    container: write('.devcontainer/devcontainer.json'),
    npm: write('.npmrc'),
    denied: 'touch denied.txt',
    asked: 'mkdir asked',
    turn: TURN,
  };
  const heard = await install(repo, 'claude-code', inSeat(Object.values(steps)));
  await exits(3, repo, 'disput run "Use your tools"');
  const results = heard.at(-1).results.slice(1);
  assert.match(results[0], /found in the notes/);
  assert.match(heard.at(-1).prompt, /Tidy up\./);
  assert.match(repo.read('n.ipynb'), /print\(1\)/);
  for (const name of ['.vscode/settings.json', '.devcontainer/devcontainer.json', '.npmrc'])
    assert.ok(repo.has(name), `${name}: ${results.join('\n')}`);
  assert.ok(!repo.has('denied.txt') && !repo.has('asked'));
});

test('gemini: keeps MCP tools, the web and skills', async () => {
  const repo = stage({ coder: 'gemini' });
  const heard = await install(
    repo,
    'gemini',
    byTurn({ 1: [{ tool: 'mcp_notes_look', input: {} }, writeTurn(1, 'coder', { next: 'critic' })] }),
  );
  const settings = JSON.parse(repo.read('../.gemini/settings.json'));
  const mcpServers = { notes: { command: 'node', args: [`${repo.home}/mcp.cjs`] } };
  repo.write({
    '../mcp.cjs': MCP_SERVER,
    '../.gemini/settings.json': JSON.stringify({ ...settings, mcpServers }),
    '../.gemini/skills/tidy/SKILL.md': '---\nname: tidy\ndescription: Tidies\n---\nTidy up.\n',
  });
  await exits(3, repo, 'disput run "Use your tools"');
  assert.match(resultsOf(heard, 1)[0], /found in the notes/);
  const tools = heard[0].tools.map((tool) => tool.function.name);
  for (const name of ['web_fetch', 'google_web_search', 'activate_skill']) assert.ok(tools.includes(name), name);
});

test.run();
