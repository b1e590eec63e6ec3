"""Runs a command on a pseudo-terminal, types each answer once its question shows, and reports what was on the screen."""

import fcntl
import json
import os
import select
import subprocess
import sys
import termios

dialogue, command = json.loads(sys.argv[1]), sys.argv[2:]
outer, inner = os.openpty()
child = subprocess.Popen(
    command,
    stdin=inner,
    stdout=inner,
    stderr=inner,
    start_new_session=True,
    preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
)
screen = b""
for question, answer in dialogue:
    while not screen.endswith(question.encode()):
        if not select.select([outer], [], [], 60)[0]:
            child.kill()
            sys.exit(f"{question!r} never showed after {screen!r}")
        screen += os.read(outer, 4096)
    os.write(outer, answer.encode())
status = child.wait()
echoes = bool(termios.tcgetattr(outer)[3] & termios.ECHO)
json.dump({"screen": screen.decode(), "echoes": echoes, "status": status}, sys.stdout)
