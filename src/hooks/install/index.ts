export { hookFiles, hooksFault } from './fault.js';
export { settleHooks } from './former.js';
export { installHooks, uninstallHooks } from './install.js';
export { shareHooks } from './share.js';
