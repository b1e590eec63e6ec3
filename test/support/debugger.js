// The debug requests that JupyterLab sends.
import assert from 'node:assert/strict';

/** `kernel` gives the `KernelClient` in use. */
export function debugClient(kernel) {
  let seq = 0;

  async function request(command, args = {}) {
    const id = kernel().send('control', 'debug_request', { type: 'request', seq: ++seq, command, arguments: args });
    await kernel().idle(id);
    return (await kernel().next(({ type, parent }) => type === 'debug_reply' && parent === id)).content;
  }

  async function debug(command, args) {
    const { success, message, body } = await request(command, args);
    assert.ok(success, `${command}: ${message}`);
    return body;
  }

  async function breakAt(code, ...lines) {
    const { sourcePath: path } = await debug('dumpCell', { code });
    const breakpoints = lines.map((line) => (typeof line === 'number' ? { line } : line));
    return { path, ...(await debug('setBreakpoints', { source: { path }, breakpoints })) };
  }

  /** Acts, waits for the next stop, and gives the stack as `name:line`. */
  async function stopAfter(action) {
    const earlier = new Set(kernel().messages);
    await action();
    await kernel().next((message) => message.content.event === 'stopped' && !earlier.has(message));
    return (await debug('stackTrace', { threadId: 1 })).stackFrames
      .map(({ name, line }) => `${name}:${line}`)
      .join(' ');
  }

  const step = (command) => stopAfter(() => debug(command, { threadId: 1 }));

  async function start(code, ...lines) {
    await breakAt(code, ...lines);
    let id;
    return { stack: await stopAfter(() => (id = kernel().submit(code))), id };
  }

  async function finish(id, command = 'continue') {
    await debug(command, { threadId: 1 });
    return kernel().finish(id);
  }

  return { request, debug, breakAt, stopAfter, step, start, finish };
}
