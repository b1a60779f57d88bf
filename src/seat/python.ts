// An editable install names its source folder by an absolute path. In any other work tree, Python would import the code of that one.

import fs from 'node:fs';
import path from 'node:path';
import { writeWhole } from '../base/files.js';
import type { Repo } from '../git/repo.js';
import { ownPath } from '../record/layout.js';

/** Python runs this at each start, after it has read the `.pth` files. `ORIGINS` and `ROOT` come before it. */
const REDIRECT = `
import importlib.machinery, importlib.util, os, sys


def _inside(place, folder):
    return (place + os.sep).startswith(folder + os.sep)


def _moved(entry):
    place = os.path.realpath(entry)
    if not os.path.isabs(entry) or _inside(place, ROOT) or _inside(place, os.path.realpath(sys.prefix)) or "site-packages" in place:
        return entry
    return next((ROOT + place[len(origin):] for origin in ORIGINS if _inside(place, origin)), entry)


_here = os.path.dirname(__file__)
sys.path[:] = [_moved(entry) for entry in sys.path if entry != _here]
for _name, _module in list(sys.modules.items()):
    if _name.startswith("__editable__"):
        for _package, _place in getattr(_module, "MAPPING", {}).items():
            _module.MAPPING[_package] = _moved(_place)
        for _places in getattr(_module, "NAMESPACES", {}).values():
            _places[:] = map(_moved, _places)

# This file hides any other of its name.
_other = importlib.machinery.PathFinder.find_spec("sitecustomize", sys.path)
if _other and _other.loader:
    _other.loader.exec_module(importlib.util.module_from_spec(_other))
`;

/** A folder for PYTHONPATH, by which every Python takes the code of `origins` from this work tree instead. */
export function writePythonRedirect(repo: Repo, origins: string[]): string {
  const file = ownPath(repo, 'python', 'sitecustomize.py');
  const text = `ORIGINS = ${JSON.stringify(origins)}\nROOT = ${JSON.stringify(repo.root)}\n${REDIRECT}`;
  if (!fs.existsSync(file) || fs.readFileSync(file, 'utf8') !== text) writeWhole(file, text);
  return path.dirname(file);
}
