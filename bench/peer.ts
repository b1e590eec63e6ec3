import { spawn, spawnSync } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const isInstalled = (module: string): boolean => spawnSync('python3', ['-c', `import ${module}`]).status === 0;

/** A Python process that runs bench/peer.py on one array module. */
export class Peer {
  private readonly child;
  private readonly replies;

  constructor(module: string) {
    this.child = spawn('python3', [fileURLToPath(new URL('peer.py', import.meta.url)), module], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    this.replies = createInterface(this.child.stdout)[Symbol.asyncIterator]();
  }

  get pid(): number {
    return this.child.pid!;
  }

  async ask<T>(...request: unknown[]): Promise<T> {
    this.child.stdin.write(`${JSON.stringify(request)}\n`);
    const { value, done } = await this.replies.next();
    if (done) throw new Error('the Python peer ended');
    return JSON.parse(value) as T;
  }

  close(): void {
    this.child.stdin.end();
  }
}
