import type { Header, Outgoing } from './wire.js';

/** The server drops output beyond a thousand messages a second. */
const BATCH_MILLISECONDS = 25;

/** Gathers stream text into few messages. Flush it before any other output, to keep the order. */
export class StreamBatcher {
  private batches: { name: string; text: string; parent: Header | undefined }[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly publish: (message: Outgoing) => void) {}

  write(name: string, text: string, parent: Header | undefined): void {
    const last = this.batches.at(-1);
    if (last?.name === name && last.parent?.msg_id === parent?.msg_id) last.text += text;
    else this.batches.push({ name, text, parent });
    this.timer ??= setTimeout(() => this.flush(), BATCH_MILLISECONDS);
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const { name, text, parent } of this.batches)
      this.publish({ type: 'stream', content: { name, text }, parent });
    this.batches = [];
  }
}
