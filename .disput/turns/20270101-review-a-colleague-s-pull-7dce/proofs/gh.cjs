// A GitHub with one request, kept in ~/forge.json. It uses no network.
const fs = require('fs'), { execSync } = require('child_process');
const home = process.env.HOME, file = `${home}/forge.json`, args = process.argv.slice(2);
const s = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file)) : { comments: [], threads: [], n: 0 };
const rev = (r) => execSync(`git -C ${home}/github.com/team/shop.git rev-parse ${r}`).toString().trim();
if (args[0] === 'pr') {
  console.log(JSON.stringify({ id: 'PR', url: 'https://github.com/team/shop/pull/7', title: 'Round', body: '', state: 'OPEN', author: { login: 'ann' }, headRefOid: rev('refs/pull/7/head'), baseRefOid: rev('main'), baseRefName: 'main' }));
  process.exit();
}
const path = args.at(-1), b = JSON.parse(fs.readFileSync(0, 'utf8'));
const page = (nodes) => ({ nodes, pageInfo: { hasNextPage: false } });
const mk = (body) => ({ id: String(++s.n), body, isOwn: true, author: { login: 'bot' }, editor: null });
const open = ({ body }) => s.threads.push({ id: `T${s.n}`, isResolved: false, resolvedBy: null, comments: page([mk(body)]) });
let out = {};
if (path === 'graphql' && b.query.startsWith('mutation')) {
  const isResolved = !b.query.includes('unresolve');
  Object.assign(s.threads.find((t) => t.id === b.variables.id), { isResolved, resolvedBy: isResolved ? { login: 'bot' } : null });
} else if (path === 'graphql') out = { data: { node: { page: page(b.query.includes('reviewThreads') ? s.threads : s.comments) } } };
else if (args.includes('PATCH')) [...s.comments, ...s.threads.flatMap((t) => t.comments.nodes)].find((c) => path.endsWith(`/${c.id}`)).body = b.body;
else if (path.endsWith('/replies')) s.threads.find((t) => t.comments.nodes[0].id === path.split('/').at(-2)).comments.nodes.push(mk(b.body));
else if (path.includes('/issues/')) s.comments.push(mk(b.body));
else if (path.endsWith('/reviews')) b.comments.forEach(open);
else open(b);
fs.writeFileSync(file, JSON.stringify(s));
console.log(`HTTP/1.1 200 OK\n\n${JSON.stringify(out)}`);
