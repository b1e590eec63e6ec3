import type { Kernel } from '@jupyterlab/services';
import { Signal } from '@lumino/signaling';
import { INSPECTOR_TARGET, type Snapshot } from '../../kernel/inspector/messages';

/** Why there is nothing to show. */
export type Absence = 'no-notebook' | 'no-kernel' | 'other-kernel' | 'starting' | 'disconnected' | 'dead';

/** Follows one kernel. Its comm is open only while somebody looks. */
export class InspectorModel {
  readonly changed = new Signal<this, void>(this);
  state: Snapshot | Absence = 'no-notebook';

  /** Undefined is no notebook, and null a notebook with no kernel. */
  private kernel: Kernel.IKernelConnection | null | undefined;
  private comm: Kernel.IComm | undefined;
  private isWatching = false;
  /** Tells a stale answer from the one that is awaited. */
  private attempt = 0;

  follow(kernel: Kernel.IKernelConnection | null | undefined): void {
    if (kernel === this.kernel) return;
    this.closeComm();
    Signal.disconnectReceiver(this);
    this.kernel = kernel;
    kernel?.statusChanged.connect(this.onStatus, this);
    kernel?.connectionStatusChanged.connect(this.reconnect, this);
    this.reconnect();
  }

  watch(isWatching: boolean): void {
    this.isWatching = isWatching;
    this.reconnect();
  }

  private onStatus(_: unknown, status: Kernel.Status): void {
    const isRunning = status === 'idle' || status === 'busy';
    if (!isRunning || (!this.comm && this.state !== 'other-kernel')) this.reconnect();
  }

  private show(state: Snapshot | Absence): void {
    this.state = state;
    this.changed.emit();
  }

  private absence(): Absence | undefined {
    const { kernel } = this;
    if (!kernel) return kernel === null ? 'no-kernel' : 'no-notebook';
    if (kernel.status === 'dead' || kernel.isDisposed) return 'dead';
    if (['restarting', 'autorestarting', 'terminating'].includes(kernel.status)) return 'starting';
    if (kernel.connectionStatus === 'connected') return undefined;
    return kernel.connectionStatus === 'connecting' ? 'starting' : 'disconnected';
  }

  private reconnect(): void {
    this.closeComm();
    const absence = this.absence();
    this.show(absence ?? 'starting');
    if (!absence && this.isWatching) void this.openComm(this.kernel!, this.attempt);
  }

  private async openComm(kernel: Kernel.IKernelConnection, attempt: number): Promise<void> {
    // A busy kernel cannot answer a request for its info, so the usual name is taken on trust.
    const isCupola = kernel.name === 'cupola' || (await kernel.info).implementation === 'cupola';
    if (attempt !== this.attempt) return;
    if (!isCupola) return this.show('other-kernel');
    const comm = (this.comm = kernel.createComm(INSPECTOR_TARGET));
    comm.onMsg = ({ content }) => void (comm === this.comm && this.show(content.data as unknown as Snapshot));
    forget(comm.open());
  }

  private closeComm(): void {
    const { comm, kernel } = this;
    this.attempt++;
    this.comm = undefined;
    if (comm && !comm.isDisposed && kernel && !kernel.isDisposed && kernel.status !== 'dead') forget(comm.close());
  }
}

/** The kernel sends no status for this comm, which would disturb the busy indicator, so its futures never end. */
function forget(future: Kernel.IShellFuture): void {
  future.done.catch(() => undefined);
  future.dispose();
}
