// The front end's side of the inspector's comm, over a KernelClient.
import { randomUUID } from 'node:crypto';

export function openInspector(kernel) {
  const comm_id = randomUUID();
  const isSnapshot = ({ type, content }) => type === 'comm_msg' && content.comm_id === comm_id;
  const snapshots = () => kernel.messages.filter(isSnapshot).map(({ content }) => content.data);
  kernel.send('shell', 'comm_open', { comm_id, target_name: 'cupola.inspector', data: {} });
  return {
    snapshots,
    /** Waits until the latest snapshot matches, and returns it. */
    async until(matches) {
      let found;
      await kernel.next((message) => {
        if (!isSnapshot(message) || message !== kernel.messages.findLast(isSnapshot)) return false;
        return matches((found = message.content.data));
      });
      return found;
    },
    act: (data) => kernel.send('shell', 'comm_msg', { comm_id, data }),
    close: () => kernel.send('shell', 'comm_close', { comm_id }),
  };
}
