"""Jupyter Server's connection to a kernel gateway, with an identity of its own.

The stock one takes the browser's. A WebSocket that the browser drops while a kernel starts stays open at the gateway,
and the kernel may then take that one for the client.
"""

from functools import cached_property
from uuid import uuid4

from jupyter_server.gateway.connections import GatewayWebSocketConnection


class Connection(GatewayWebSocketConnection):
    @cached_property
    def session_id(self) -> str:
        return str(uuid4())
