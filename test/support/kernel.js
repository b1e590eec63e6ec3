// A Jupyter client that talks to a kernel process over its sockets.
import { spawn } from 'node:child_process';
import { createHmac, randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Dealer, Request, Subscriber } from 'zeromq';

export const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const CHANNELS = ['shell', 'control', 'iopub', 'hb', 'stdin'];

const PORTS = { first: 11_000, blocks: 400, perBlock: 50 };
let portsTried = 0;

/**
 * Ports that the system picks could be picked again for another test before they are bound. These lie below that range,
 * in a block that goes by the process's id.
 */
export async function freePorts(count) {
  const ports = [];
  while (ports.length < count) {
    const port =
      PORTS.first + (((process.pid % PORTS.blocks) * PORTS.perBlock + portsTried++) % (PORTS.blocks * PORTS.perBlock));
    const server = createServer().listen(port, '127.0.0.1');
    try {
      await once(server, 'listening');
      await once(server.close(), 'close');
      ports.push(port);
    } catch (error) {
      if (error.code !== 'EADDRINUSE') throw error;
    }
  }
  return ports;
}

export class KernelClient {
  /** Everything received, in order. */
  messages = [];
  log = '';
  /** How long a wait may last, in milliseconds. */
  patience;
  #events = new EventEmitter().setMaxListeners(0);
  #sending = Promise.resolve();

  static async start({ transport = 'tcp', env = {}, curve, patience = 60_000 } = {}) {
    const client = Object.assign(new KernelClient(), { patience });
    const folder = (client.folder = mkdtempSync(join(tmpdir(), 'cupola-kernel-')));
    const ports = await freePorts(CHANNELS.length);
    const ip = transport === 'tcp' ? '127.0.0.1' : join(folder, 'socket');
    const connection = { transport, ip, key: (client.key = randomUUID()), signature_scheme: 'hmac-sha256' };
    if (curve) Object.assign(connection, { curve_publickey: curve.publicKey, curve_secretkey: curve.secretKey });
    client.connection = connection;
    CHANNELS.forEach((name, i) => (connection[`${name}_port`] = ports[i]));
    writeFileSync(join(folder, 'connection.json'), JSON.stringify(connection));
    client.process = spawn(process.execPath, [CLI, 'kernel', '-f', 'connection.json'], {
      cwd: folder,
      env: { ...process.env, ...env },
    });
    client.exited = once(client.process, 'exit');
    client.process.stderr.on('data', (text) => (client.log += text));

    const options = {
      linger: 0,
      reconnectInterval: 20,
      ...(curve && {
        curveServerKey: curve.publicKey,
        curvePublicKey: curve.publicKey,
        curveSecretKey: curve.secretKey,
      }),
    };
    const identified = { ...options, routingId: randomUUID() };
    client.sockets = {
      shell: new Dealer(identified),
      control: new Dealer(options),
      iopub: new Subscriber(options),
      hb: new Request(options),
      stdin: new Dealer(identified),
    };
    client.sockets.iopub.subscribe();
    for (const [name, socket] of Object.entries(client.sockets)) {
      socket.connect(`${transport}://${ip}${transport === 'tcp' ? ':' : '-'}${connection[`${name}_port`]}`);
      if (name !== 'hb') void client.#listen(name, socket);
    }
    // What is published before the subscription arrives is lost.
    await client.next(({ type }) => type === 'iopub_welcome');
    await client.finish(client.send('shell', 'kernel_info_request'));
    return client;
  }

  #sign = (frames, key = this.key) =>
    frames.reduce((hmac, frame) => hmac.update(frame), createHmac('sha256', key)).digest('hex');

  async #listen(channel, socket) {
    for await (const frames of socket) {
      const [signature, ...parts] = frames.slice(frames.findIndex((frame) => String(frame) === '<IDS|MSG>') + 1);
      if (String(signature) !== this.#sign(parts.slice(0, 4))) throw new Error('the kernel signed a message wrongly');
      const [header, parent, metadata, content] = parts.slice(0, 4).map((part) => JSON.parse(part));
      this.messages.push({
        channel,
        type: header.msg_type,
        header,
        parent: parent.msg_id,
        metadata,
        content,
        buffers: parts.slice(4),
      });
      this.#events.emit('message');
    }
  }

  /** Returns the message's id. */
  send(channel, type, content = {}, { key, id = randomUUID(), buffers = [], parent = {}, metadata = {} } = {}) {
    const frames = [
      { msg_id: id, msg_type: type, session: 'test', username: 'test', version: '5.3' },
      parent,
      metadata,
      content,
    ].map((part) => JSON.stringify(part));
    this.sendSigned(channel, frames, buffers, key);
    return id;
  }

  sendSigned(channel, frames, buffers = [], key = this.key) {
    this.sendFrames(channel, ['<IDS|MSG>', this.#sign(frames, key), ...frames, ...buffers]);
  }

  sendFrames(channel, frames) {
    this.#sending = this.#sending.then(() => this.sockets[channel].send(frames));
  }

  /** The first message that matches, past or future. */
  async next(matches) {
    const died = this.exited.then(async () => (await sleep(200), 'died'));
    const signal = AbortSignal.timeout(this.patience);
    while (!this.messages.some(matches)) {
      if ((await Promise.race([once(this.#events, 'message', { signal }), died])) === 'died')
        throw new Error(`the kernel ended with ${this.process.signalCode ?? this.process.exitCode}: ${this.log}`);
    }
    return this.messages.find(matches);
  }

  /** Waits until the kernel's log matches. */
  async logs(pattern) {
    const signal = AbortSignal.timeout(this.patience);
    while (!pattern.test(this.log)) await once(this.process.stderr, 'data', { signal });
  }

  /** Waits for a shell request's reply and its idle status. */
  async finish(id) {
    const { content: reply } = await this.next(({ channel, parent }) => channel === 'shell' && parent === id);
    return { reply, ...(await this.idle(id)) };
  }

  /** Waits for a message's idle status, and returns what has been published under it. */
  async idle(id) {
    await this.next(({ parent, content }) => parent === id && content.execution_state === 'idle');
    const published = this.messages.filter(({ channel, parent }) => channel === 'iopub' && parent === id);
    const ofType = (name) => published.filter(({ type }) => type === name).map(({ content }) => content);
    const streamed = (name) =>
      ofType('stream')
        .flatMap((content) => (content.name === name ? content.text : []))
        .join('');
    return {
      published,
      ofType,
      stdout: streamed('stdout'),
      stderr: streamed('stderr'),
      text: ofType('execute_result')[0]?.data['text/plain'],
    };
  }

  submit = (code, options = {}) => this.send('shell', 'execute_request', { code, ...options });
  execute = (code, options) => this.finish(this.submit(code, options));

  /** Submits a cell, and waits until it has printed something. */
  async begin(code) {
    const id = this.submit(code);
    await this.next(({ type, parent }) => type === 'stream' && parent === id);
    return id;
  }

  async close() {
    this.process.kill('SIGKILL');
    await this.exited;
    await this.#sending;
    for (const socket of Object.values(this.sockets)) socket.close();
    rmSync(this.folder, { recursive: true });
  }
}
