// A user with an empty home folder, and no way to this checkout.
import { execFileSync, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { root } from '../../scripts/steps.js';
import { unprivileged } from '../support/unprivileged.js';

/** The settings and caches of npm and pip stay the machine's, since they say how to reach the registries. */
function registrySettings() {
  const npm = (key) => execFileSync('npm', ['config', 'get', key], { encoding: 'utf8' }).trim();
  const pipConfig = ['.config/pip/pip.conf', '.pip/pip.conf'].map((path) => join(homedir(), path)).find(existsSync);
  return {
    npm_config_userconfig: npm('userconfig'),
    npm_config_cache: npm('cache'),
    npm_config_registry: npm('registry'),
    npm_config_prefer_offline: 'true',
    PIP_CACHE_DIR: join(homedir(), '.cache/pip'),
    ...(pipConfig && { PIP_CONFIG_FILE: pipConfig }),
  };
}

export class User {
  #running = new Set();

  constructor(home) {
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(npm_|NODE_TEST|CUPOLA|JUPYTER|XDG)/.test(name),
    );
    const PATH = process.env.PATH.split(delimiter).filter((folder) => !folder.startsWith(root));
    this.env = {
      ...registrySettings(),
      ...Object.fromEntries(inherited),
      HOME: home,
      PATH: PATH.join(delimiter),
      CUPOLA_USE_GPU: '0',
    };
  }

  /** Starts a command in a process group of its own. */
  start(cwd, command, { PATH = this.env.PATH, ...env } = {}) {
    // Only the command itself gets the PATH, which may lack the programs that start it.
    const [program, ...args] = unprivileged('env', `PATH=${PATH}`, ...command);
    const child = spawn(program, args, {
      cwd,
      env: { ...this.env, ...env },
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const job = {
      output: '',
      ended: new Promise((resolve) => child.on('close', (status, signal) => resolve(status ?? signal))),
      /** Signals the command and all that it has started, and waits for their end. */
      kill: (signal) => {
        if (this.#running.has(job)) process.kill(-child.pid, signal);
        return job.ended;
      },
      /** Waits until the output matches. */
      prints: (pattern) =>
        new Promise((resolve, reject) => {
          const look = () => pattern.test(job.output) && resolve(pattern.exec(job.output));
          for (const stream of [child.stdout, child.stderr]) stream.on('data', look);
          look();
          job.ended.then(() => reject(new Error(`${command.join(' ')} ended before ${pattern}:\n${job.output}`)));
        }),
    };
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (job.output += text));
    this.#running.add(job);
    child.on('close', () => this.#running.delete(job));
    return job;
  }

  /** Returns the output of a command, which must succeed. */
  async run(cwd, command, env) {
    const job = this.start(cwd, command, env);
    if ((await job.ended) !== 0) throw new Error(`${command.join(' ')} failed:\n${job.output}`);
    return job.output;
  }

  stopAll = () => Promise.all([...this.#running].map((job) => job.kill('SIGKILL')));
}
