// Preloaded into a kernel, so that its machine can be told from the test's own.
/* eslint-disable @typescript-eslint/no-require-imports */
require('node:os').hostname = () => process.env.TEST_HOST_NAME;
require('node:module').syncBuiltinESMExports();
