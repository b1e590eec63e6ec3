/** Puts a question to the front end, on the I/O thread. */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Answer, Question } from './link.js';
import { log } from './log.js';
import type { Sockets } from './sockets.js';
import type { Message } from './wire.js';

const RETRY_MILLISECONDS = 100;

export class Questions {
  private open: { id: number; messageId: string } | undefined;

  constructor(
    private readonly sockets: Sockets,
    private readonly answer: (answer: Answer) => void,
  ) {}

  async ask({ id, request: { header, identities }, prompt, password }: Question): Promise<void> {
    const open = (this.open = { id, messageId: randomUUID() });
    const message = {
      id: open.messageId,
      type: 'input_request',
      content: { prompt, password },
      parent: header,
      identities,
    };
    // A client's stdin socket may connect later than its shell socket.
    while (this.open === open && !(await this.sockets.send('stdin', message))) await sleep(RETRY_MILLISECONDS);
  }

  withdraw(): void {
    this.open = undefined;
  }

  /** Some clients name the question that they answer. One that was stopped may still have its box. */
  receive({ header, parent, content }: Message): void {
    const isForOpen = parent.msg_type !== 'input_request' || parent.msg_id === this.open?.messageId;
    if (!this.open || !isForOpen || header.msg_type !== 'input_reply' || typeof content.value !== 'string')
      return log('dropped a message on stdin: it answers no open question');
    this.answer({ id: this.open.id, value: content.value });
    this.withdraw();
  }
}
