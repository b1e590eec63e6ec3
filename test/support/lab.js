// Real JupyterLab, started as `npm start` starts it, in headless Chromium.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, lstatSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { chromium } from 'playwright-core';
import { CLI, freePorts } from './kernel.js';

function onPath(...names) {
  return process.env.PATH.split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find((path) => existsSync(path));
}

/** Chromium from PATH, or else installed: by apt as root, otherwise by Playwright. */
function findChromium() {
  const found = onPath('chromium', 'chromium-browser', 'google-chrome');
  if (found) return found;
  const run = (command, ...args) => execFileSync(command, args, { stdio: ['ignore', 2, 2] });
  if (process.getuid() === 0 && onPath('apt-get')) {
    run('apt-get', 'update', '-qq');
    run('apt-get', 'install', '-y', '-qq', 'chromium');
    return onPath('chromium');
  }
  run(process.execPath, 'node_modules/playwright-core/cli.js', 'install', 'chromium');
  return chromium.executablePath();
}

export async function startLab() {
  const executablePath = findChromium();
  const folder = mkdtempSync(join(tmpdir(), 'cupola-lab-'));
  cpSync('tutorials', join(folder, 'tutorials'), { recursive: true });
  const settings = join(folder, '.config/lab/user-settings/@jupyterlab/apputils-extension');
  mkdirSync(settings, { recursive: true });
  writeFileSync(
    join(settings, 'notification.jupyterlab-settings'),
    '{ "fetchNews": "false", "checkForUpdates": false }',
  );

  const [port] = await freePorts(1);
  const env = {
    ...process.env,
    JUPYTER_CONFIG_DIR: join(folder, '.config'),
    JUPYTER_RUNTIME_DIR: join(folder, '.runtime'),
  };
  const args = [
    'lab',
    '--no-browser',
    `--port=${port}`,
    '--LabApp.expose_app_in_browser=True',
    '--LabApp.extension_manager=readonly',
  ];
  // Set-up refuses a Python environment that is linked from another checkout, so there JupyterLab starts without it.
  const launch = `(await import('${new URL('../../dist/cli/lab.js', import.meta.url)}')).runLab(process.argv.slice(2))`;
  const entry = lstatSync('build/python').isSymbolicLink() ? ['--input-type=module', '-e', launch] : [CLI];
  const server = spawn(process.execPath, [...entry, ...args], { cwd: folder, env });
  let log = '';
  const url = await new Promise((found, failed) => {
    server.stderr.on('data', (text) => {
      const match = /http:\/\/127\.0\.0\.1:\d+\/\S*token=\w+\s/.exec((log += text));
      if (match) found(match[0].trim());
    });
    server.on('exit', () => failed(new Error(log)));
  });

  const browser = await chromium.launch({
    executablePath,
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking'],
  });
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  page.setDefaultTimeout(60_000);
  await page.goto(url);
  await page.waitForFunction(() => globalThis.jupyterapp);
  await page.evaluate(() => globalThis.jupyterapp.restored);

  return {
    page,
    url,
    /** Starts a JupyterLab command, and does not wait for it to end. */
    command: (id, options = {}) =>
      page.evaluate(([name, given]) => void globalThis.jupyterapp.commands.execute(name, given), [id, options]),
    screenshot: (name) => page.screenshot({ path: resolve('build/screenshots', `${name}.png`) }),
    async close() {
      await browser.close();
      server.kill('SIGTERM');
      await once(server, 'exit');
      rmSync(folder, { recursive: true });
    },
  };
}
