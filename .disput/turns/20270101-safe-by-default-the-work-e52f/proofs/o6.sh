npm run -s build >/dev/null || exit 2
node --input-type=module <<'JS'
import assert from 'node:assert/strict';
import { Repo } from './test/support/repo.js';
const draft = (body) => `cat > "$DISPUT_TURN_FILE" <<END\n---\nnext: DONE\nverdict: approve\n---\n${body}\nEND\n`;
// On main, a key of the ignored .env is committed by mistake and not pushed. The approver quotes it.
const KEY = 'sk_test_MadeUp0123456789';
const repo = new Repo({ hooks: false, open: false });
repo.ok('git checkout -q main');
repo.write({ '.git/info/exclude': '.env\n', '.env': `STRIPE_KEY=${KEY}\n`, 'src/a.txt': `key = ${KEY}\n` });
repo.ok('git commit -qam "Take payments"');
repo.write({ '../player.sh': `cat >/dev/null
if grep -q ${KEY} src/a.txt; then
quote=${KEY}; [ -e ~/tried ] && quote=STRIPE_KEY; touch ~/tried
cat > "$DISPUT_TURN_FILE" <<END
---
next: author
verdict: object
objections: [{ id: O1, severity: blocking, title: "The key $quote is in the code", where: "src/a.txt:1" }]
---
Read it.
END
else
cat > "$DISPUT_TURN_FILE" <<END
---
next: DONE
verdict: approve
rulings: [{ id: O1, ruling: closed }]
---
Gone.
END
fi
` });
repo.exits(3, 'disput review');
repo.write({ 'src/a.txt': 'key = from the environment\n' });
repo.ok('git commit -qa --amend --no-edit && disput review --fixed O1 && disput land && disput push');
assert.ok(!repo.ok('git -C ~/origin.git log -p main').includes(KEY));
assert.ok(!repo.ok('git -C ~/origin.git log -p --all').includes(KEY), 'the remote has the key, in the record');
JS
