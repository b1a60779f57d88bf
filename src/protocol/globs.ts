import picomatch from 'picomatch/posix.js';

const isException = (glob: string) => /^![^(]/.test(glob);

/** Without the `s` flag, a line break in a file name would slip past every wildcard. */
const anyOf = (globs: string[]) => picomatch(globs, { dot: true, flags: 's' });

/** Matches a path from the root against a list of globs, in which one that starts with `!` takes paths away. */
export function matcher(globs: string[]): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  const fromRoot = (glob: string) => glob.replace(/^\/(?=.)/, '').replace(/\/$/, '/**');
  const wanted = globs.filter((glob) => !isException(glob)).map(fromRoot);
  const ignore = globs.filter(isException).map((glob) => fromRoot(glob.slice(1)));
  // picomatch's own `ignore` option compiles the exceptions again for each glob.
  const [isWanted, isIgnored] = [anyOf(wanted.length ? wanted : ['**']), anyOf(ignore)];
  return (path) => isWanted(path) && !isIgnored(path);
}
