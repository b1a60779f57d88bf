import assert from 'node:assert/strict';
import { test } from 'uvu';
import { openRepo } from '../../../build/git/repo.js';
import { editTree } from '../../../build/git/trees.js';
import { project } from './support.js';

for (const format of ['sha1', 'sha256'])
  test(`an edited tree is the one that git writes for the same files, with ${format}`, async () => {
    const place = project({ 'gone/only.txt': 'x\n' }, `--object-format=${format}`);
    place.ok('git config core.ignoreCase true');
    const repo = openRepo(place.dir);
    const files = { 'src.js': '', 'src/A.txt': 'x', 'src/né "\\\n/w': 'ls ""\n', Z: 'é'.repeat(200_000) };
    const edits = Object.fromEntries(Object.entries(files).map(([name, bytes]) => [name, { bytes }]));
    const tree = await editTree(repo, place.ok('git rev-parse HEAD:'), { ...edits, 'gone/only.txt': undefined });
    const empty = await editTree(repo, undefined, {});
    place.ok(`git fsck --strict && git archive ${tree} > /dev/null`);
    assert.equal(place.ok('git config core.ignoreCase false && git for-each-ref refs/disput'), '');
    assert.equal(await editTree(repo, tree, { 'no/such': undefined }), tree);
    assert.equal(await editTree(repo, place.ok('git rev-parse HEAD:gone'), { 'only.txt': undefined }), empty);
    assert.ok(await editTree(repo, empty, edits));
    place.write(files);
    assert.equal(tree, place.ok('rm -r gone && git add -A && git write-tree'));
    assert.equal(empty, place.ok('git mktree < /dev/null'));
  });

test.run();
