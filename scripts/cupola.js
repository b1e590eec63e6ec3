#!/usr/bin/env node
import { bootstrap } from './bootstrap.js';

try {
  bootstrap();
} catch (error) {
  console.error(`cupola: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}
await import('../dist/cli/main.js');
