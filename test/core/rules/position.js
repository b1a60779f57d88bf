// A position in memory, and a table of moves that are tried from it. test/support/position.js does the same through git.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { formatProblems } from '../../../build/base/messages.js';
import { MemoryRepo } from '../../support/memory-repo.js';

export { ASK, CODE, THREE } from '../../support/turns.js';

/** The staged config with one part replaced, as files for `stage`. */
export function configWith(repo, part, by) {
  const config = repo.read('.disput/config.yaml');
  assert.notEqual(config.replace(part, by), config);
  return { '.disput/config.yaml': config.replace(part, by) };
}

/** `options` are the MemoryRepo's, and `play` takes it to the position. `env` tells who types the move. */
export function position(options, play) {
  function enter() {
    const repo = new MemoryRepo(options);
    play?.(repo);
    return repo;
  }

  return {
    /** The move changes some file, and breaks no rule. */
    accepts(title, move, env) {
      test(`accepts ${title}`, () => {
        const repo = enter();
        assert.notDeepEqual(repo.ok(move(repo), env).step.changes, []);
      });
    },

    /** The move is refused by just these rules (`a b`), for the reason that `pattern` tells. */
    refuses(title, rules, pattern, move, env) {
      test(`refuses ${title}`, () => {
        const repo = enter();
        const { problems } = repo.judge(move(repo), env);
        const text = formatProblems(problems);
        assert.deepEqual(new Set(problems.map(({ rule }) => rule)), new Set(rules.split(' ')), text);
        assert.match(text, pattern);
      });
    },
  };
}
