/** Joins the Jupyter protocol to the cells and the inspector. */
import { reportUncaught, runCallback, stopCallbacks } from '../cells/callbacks.js';
import { stopChildrenToo } from '../cells/children.js';
import { installDebuggee } from '../cells/debugger/debuggee.js';
import { loadCompiler, warmCompiler } from '../cells/evaluate.js';
import { replaceExit } from '../cells/exit.js';
import { guardHeap } from '../cells/heap-guard.js';
import { extendToWorkers } from '../cells/modules/workers.js';
import { Session } from '../cells/session.js';
import { describeDevice } from '../cp/backend/backend.js';
import { readManifest } from '../system/paths.js';
import { devices, noGpuReason } from '../cp/core/devices/devices.js';
import { interruptError } from '../cp/ir/interrupt.js';
import { commHub } from '../display/comms.js';
import { terminal } from '../display/output.js';
import { removeCell, replaceCell } from '../display/panes.js';
import { InspectorSource } from '../inspector/source.js';
import { failureOf } from '../jupyter/failure.js';
import type { IoClient } from '../jupyter/io-client.js';
import { Publisher } from '../jupyter/publisher.js';
import { Server } from '../jupyter/server.js';
import { TERMINATING } from '../jupyter/termination.js';
import { cleanUpAfterTermination } from '../system/cleanup.js';

const { version, dependencies } = readManifest();

function banner(): string {
  const lines = devices().map((device) => `${describeDevice(device)}: ${device.properties.name}`);
  return [
    `Cupola ${version} on Node ${process.versions.node}`,
    ...lines,
    ...(noGpuReason() ? [`No GPU: ${noGpuReason()}`] : []),
  ].join('\n');
}

export function serveCells(io: IoClient): void {
  // A request to stop that came during start-up has no code to stop.
  io.answerInterrupts();
  const info = {
    implementation: 'cupola',
    implementation_version: version,
    banner: banner(),
    help_links: [],
    debugger: true,
    supported_features: ['debugger'],
    language_info: {
      name: 'typescript',
      version: dependencies.typescript,
      mimetype: 'text/typescript',
      file_extension: '.ts',
      codemirror_mode: 'typescript',
      pygments_lexer: 'typescript',
    },
  };
  const inspector = new InspectorSource(version, (data) => io.post({ kind: 'service', data }));

  const session = new Session(terminal);
  io.followChildren(() => (session.output instanceof Publisher ? session.output.owner : undefined));
  stopChildrenToo((others) => io.post({ kind: 'child', others }));
  extendToWorkers();
  replaceExit((error) => session.exit(error));
  guardHeap();
  process.on('exit', cleanUpAfterTermination);
  const report = (thrown: unknown): void => void (thrown === TERMINATING || reportUncaught(thrown));
  process.on('uncaughtException', report);
  process.on('unhandledRejection', report);

  let uncounted = 0;
  new Server(io, {
    info,
    execute(code, count, output) {
      inspector.cellStarts(count, code, output.cellId);
      output.deletedCells.forEach(removeCell);
      if (output.owner) replaceCell(output.cellId ?? code, output);
      const label = count === undefined ? `~${++uncounted}` : String(count);
      return session.run(code, label, output).finally(() => inspector.cellEnds());
    },
    comms: {
      ...commHub,
      receive: ({ header, content, metadata, buffers }, output, hasMore) =>
        runCallback(() => commHub.receive(header.msg_type, content, { metadata, buffers }, hasMore), output).then(() =>
          inspector.callbackEnds(),
        ),
    },
    interrupt() {
      commHub.reset();
      stopCallbacks();
      session.interrupt();
    },
    describeStop: () => failureOf(interruptError()),
    complete: (code, cursor) => session.assistant.complete(code, cursor),
    inspect: (code, cursor, detail) => session.assistant.inspect(code, cursor, detail),
    isComplete: (code) => session.assistant.isComplete(code),
  });
  // A module that is terminated as it loads can never be loaded again.
  void loadCompiler().finally(() => (io.isStarting = false));
  installDebuggee();
  // After the requests that are waiting, which a front end needs answered before it sends a cell.
  setTimeout(warmCompiler, 1);
}
