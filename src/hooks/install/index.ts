export { hookFiles, hooksFault } from './fault.js';
export { formerFolder } from './former.js';
export { installHooks, uninstallHooks } from './install.js';
export { shareHooks } from './share.js';
