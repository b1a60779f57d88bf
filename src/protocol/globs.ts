import picomatch from 'picomatch/posix.js';

const isException = (glob: string) => /^![^(]/.test(glob);

/** Matches a path from the root against a list of globs, in which one that starts with `!` takes paths away. */
export function matcher(globs: string[]): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  const fromRoot = (glob: string) => glob.replace(/^\/(?=.)/, '').replace(/\/$/, '/**');
  const wanted = globs.filter((glob) => !isException(glob)).map(fromRoot);
  const ignore = globs.filter(isException).map((glob) => fromRoot(glob.slice(1)));
  // Without the `s` flag, a line break in a file name would slip past every wildcard.
  return picomatch(wanted.length ? wanted : '**', { dot: true, flags: 's', ...(ignore.length ? { ignore } : {}) });
}
