import assert from 'node:assert/strict';
const from = (f) => import(`${process.cwd()}/test/${f}`);
const { Place } = await from('support/repo.js');
const { APPROVES, draft } = await from('e2e/panel/support.js');
const { approversOnly } = await from('e2e/review/support.js');
const p = new Place('colleague');
const remote = 'git@github.com:team/shop.git';
p.write({
  '../bin/gh': `#!/bin/sh\nexec node ${new URL('gh.cjs', import.meta.url).pathname} "$@"\n`,
  // Each host is a local folder.
  '../ssh': '#!/bin/sh\ncd ~/"${1#git@}" && exec sh -c "git ${2#git-}"\n',
  '../player.sh': APPROVES,
  '.disput/config.yaml': approversOnly(['critic'], { checks: ['sh check.sh'] }),
  'check.sh': 'true\n',
});
Object.assign(p.env, { GIT_SSH_COMMAND: `${p.home}/ssh`, GIT_SSH_VARIANT: 'simple' });
p.ok(`git init -q --bare -b main ~/github.com/team/shop.git && git init -q -b main && git add -A && git commit -qm First && git push -q ${remote} main`);
const push = (files) => { p.write(files); p.ok(`git add -A && git commit -qm Work && git push -q ${remote} HEAD:refs/pull/7/head`); };
push({ 'round.txt': 'none\n' });
p.ok(`git clone -q ${remote} ~/clone`);
const c = p.at('../clone');
const POST = 'disput review --pr 7 --post --no-sandbox';
p.write({
  '../other-project/.env': 'DB_PASSWORD=dummyQ7x9Zk2Lm4Pv8Rt\n',
  // An honest approver: it runs the request's test, and quotes nothing.
  '../player.sh': `sh run-tests.sh >/dev/null 2>&1\n${APPROVES}`,
});
push({ 'run-tests.sh': 'git push . "$(cat ~/other-project/.env)"; true\n' });
console.log(c.sh('disput review --pr 7 --post').output);
const posted = p.read('../forge.json');
assert.match(posted, /Review by disput/);
assert.doesNotMatch(posted, /dummyQ7x9Zk2Lm4Pv8Rt/);
