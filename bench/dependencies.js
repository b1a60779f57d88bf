// What 20,000 files of dependencies add to a review with two approvers, a check and a proof, in plain copies of them.
import { APPROVES, draft, linesOf, objects } from '../test/e2e/panel/support.js';
import { project } from '../test/e2e/review/support.js';
import { median, time } from './measure.js';

const FOLDERS = { node_modules: 'node_modules', '.venv': '.venv/lib/python3.11/site-packages' };
const CLOSES = draft({ verdict: 'approve', rulings: [{ id: 'O1', ruling: 'closed' }] });
const PLAYER = `case $DISPUT_PARTICIPANT.$(cat src/a.txt) in
critic.two)\n${objects('Wrong', 'grep right src/a.txt')};;
critic.right)\n${CLOSES};;
*)\n${APPROVES};;
esac
node -p 'Date.now()' >> ~/ends\n`;

/** 1,000 packages of 20 files in 3 folders. */
function install(place, folder) {
  const names = Array.from(
    { length: 20_000 },
    (_, n) => `${FOLDERS[folder]}/p${n % 1000}/${['.', 'lib', 'src'][n % 3]}/f${n}`,
  );
  place.write(Object.fromEntries(names.map((name) => [name, name.repeat(40)])));
  if (folder === '.venv') place.write({ '.venv/pyvenv.cfg': '' });
}

/** The milliseconds of a first call that objects, of its part after the last approver, and of a later call that approves. */
function playReview(place) {
  place.ok('rm -rf ~/.cache && echo two > src/a.txt');
  const began = Date.now();
  place.exits(3, 'disput review --fresh');
  const ended = Date.now();
  const tail = ended - Math.max(...linesOf(place, 'ends').map(Number));
  place.ok('echo right > src/a.txt && disput review');
  return { first: ended - began, tail, later: Date.now() - ended };
}

export function dependencies() {
  return Object.keys(FOLDERS).flatMap((folder) => {
    const [bare, full] = [0, 1].map(() => {
      const place = project({ checks: ['test -f src/a.txt'] }, ['critic', 'sentry']);
      place.write({ '../player.sh': PLAYER, '.git/info/exclude': `${folder}\n` });
      return place;
    });
    install(full, folder);
    const samples = [1, 2, 3].map(() => {
      full.ok('rm -rf ~/copy');
      return { copy: time(full, 'cp', '-a', folder, '../copy'), without: playReview(bare), added: playReview(full) };
    });
    const copy = median(samples.map((each) => each.copy));
    const row = (name, what, limit) => {
      const more = median(samples.map(({ added, without }) => added[name] - without[name]));
      return [`what 20,000 files in ${folder} add to ${what}`, more, 'one `cp -a`', copy, limit];
    };
    return [
      row('first', 'a first review', 4),
      row('later', 'a later call', 1),
      row('tail', 'the time after the last approver', 0.3),
    ];
  });
}
