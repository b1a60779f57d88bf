import picomatch from 'picomatch/posix.js';

const isException = (glob: string) => /^![^(]/.test(glob);

/** A glob's first segment if it is a plain name, with which every path that matches must start. */
const plainStart = (glob: string) => (glob.includes('|') ? '' : (/^\.?\w[\w.-]*(?=\/|$)/.exec(glob)?.[0] ?? ''));

/** Compiling a glob takes far longer than matching it, so that waits for a path that could match. */
function anyOf(globs: string[]): (path: string) => boolean {
  const tests = globs.map((glob) => {
    const start = plainStart(glob);
    let test: ((path: string) => boolean) | undefined;
    return (path: string) => {
      if (!path.startsWith(start)) return false;
      // Without the `s` flag, a line break in a file name would slip past every wildcard.
      test ??= picomatch(glob, { dot: true, flags: 's' });
      return test(path);
    };
  });
  return (path) => tests.some((test) => test(path));
}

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
