import assert from 'node:assert/strict';
import { pad, turnText, writeTurn } from '../../support/repo.js';
import { Unguarded } from './support.js';

export const LINES = `${Array.from({ length: 30 }, (_, n) => `line ${n % 15}`).join('\n')}\n`;

export class Landing extends Unguarded {
  /** An approved dispute that writes these files. Gives its name. */
  dispute(files, fields) {
    this.open(fields);
    this.play(1, 'coder', { next: 'critic' }, files);
    this.play(2, 'critic', { next: 'DONE', verdict: 'approve' });
    return this.name;
  }

  get name() {
    return this.folder.split('/').at(-1);
  }

  land(files, fields) {
    this.dispute(files, fields);
    this.ok('disput land');
    return this.head();
  }

  /** Writes by plumbing what `disput review` keeps: the work as it is now, and the critic's verdict. */
  review({ name = '20260101-review-aaaa', config, next = 'DONE' } = {}) {
    this.folder = `.disput/turns/${name}`;
    const git = (command) => this.ok(command, { GIT_INDEX_FILE: `${this.home}/review.index` });
    const base = this.ok('git merge-base main HEAD');
    const papers = config ? { '.disput/config.yaml': config } : {};
    let tip = base;
    const play = (turn, participant, role, fields, code) => {
      papers[this.file(turn, participant)] = turnText(turn, participant, { role, ...fields });
      git(`git read-tree ${code} && git rm -rqf --cached --ignore-unmatch .disput`);
      git(`! git cat-file -e ${base}:.disput || git read-tree --prefix=.disput/ ${base}:.disput`);
      for (const [file, text] of Object.entries(papers)) {
        this.write({ '../paper': text });
        git(`git update-index --add --cacheinfo 100644,$(git hash-object -w ~/paper),${file}`);
      }
      const trailers = `Disput-Turn: ${pad(turn)}\nDisput-Participant: ${participant}\nDisput-Role: ${role}`;
      tip = git(`git commit-tree -p ${tip} -m Turn -m "${trailers}" $(git write-tree)`);
    };
    const work = git('git read-tree HEAD && git add -A && git write-tree');
    play(0, 'user', 'user', { version: 1, task: 'Review the work', author: 'author', next: 'author' }, base);
    play(1, 'author', 'author', { next: 'critic', changed: true }, work);
    play(2, 'critic', 'reviewer', next === 'DONE' ? { next, verdict: 'approve' } : { next, question: 'Why?' }, work);
    this.ok(`git update-ref refs/disput/reviews/work ${tip}`);
    return tip;
  }

  /** Every object that the remote has, as text. */
  published() {
    return this.ok('git -C ~/origin.git cat-file --batch-all-objects --batch');
  }

  /** A new clone of the remote, at `work` and with its records. */
  clone() {
    this.ok('rm -rf ~/clone && git clone -q --no-local -b work ~/origin.git ~/clone');
    const clone = this.at('../clone');
    clone.ok('git fetch -q origin main:main "refs/disput/*:refs/disput/*"');
    return clone;
  }

  /** All that a refusal must leave alone. */
  state() {
    return this.ok('git for-each-ref && git ls-files -sv && git status --porcelain -uall && git diff');
  }

  refusesToLand(code, reason, env) {
    const before = this.state();
    assert.match(this.exits(code, 'disput land', env).stderr, reason);
    assert.equal(this.state(), before);
  }
}

export const APPROVAL = writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' });

/** On an idle branch. main has a long file and a binary one. */
export const idle = (options) =>
  new Landing({
    open: false,
    before: (repo) => repo.write({ 'src/long.txt': LINES, 'src/image.bin': '\0one' }),
    ...options,
  });
