// tsserver ignores a package's `exports`, and requires a plugin, so this is a CommonJS file at the plugin's own path.
// The checker needs a copy of TypeScript that is loaded before the compiler's.
require('../dist/cells/language/internals.js');
module.exports = require('../dist/toolchain/editor.js').editorPlugin;
