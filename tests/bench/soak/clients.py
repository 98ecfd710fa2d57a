"""WebSocket clients: those that read, those that come and go, and one that never reads."""

import json
import socket
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import trio
from trio_websocket import open_websocket_url

STREAM = "/api/runtime-stream"
_HANDSHAKE = (
    f"GET {STREAM} HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg==\r\n\r\n"
).encode()


@dataclass
class Reader:
    """Heartbeats do not count, since they would come even if no news did."""

    heard_s: float
    frames: int = 0
    size: int = 0
    longest_gap_s: float = 0

    async def read(self, port):
        async with open_websocket_url(f"ws://127.0.0.1:{port}{STREAM}") as stream:
            while True:
                frame = await stream.get_message()
                if json.loads(frame)["type"] != "runtime.heartbeat":
                    self.frames, self.size = self.frames + 1, self.size + len(frame.encode())
                    self.note_time()

    def note_time(self):
        now_s = trio.current_time()
        self.heard_s, self.longest_gap_s = now_s, max(self.longest_gap_s, now_s - self.heard_s)


async def come_and_go(port, chance, visits):
    """Half of the visits end with a closing handshake, and half with frames unread and no goodbye."""
    while True:
        stay_s = chance.uniform(1, 10)
        if chance.random() < 0.5:
            with trio.move_on_after(60):
                async with open_websocket_url(f"ws://127.0.0.1:{port}{STREAM}") as stream:
                    with trio.move_on_after(stay_s):
                        while True:
                            await stream.get_message()
                visits["closed"] += 1
        else:
            with never_reading(port):
                await trio.sleep(stay_s)
            visits["dropped"] += 1


@contextmanager
def never_reading(port):
    with socket.socket() as silent:
        # With loopback's own 64 kB segments, Linux would buffer megabytes, which is hours of frames.
        silent.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
        silent.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
        silent.connect(("127.0.0.1", port))
        silent.sendall(_HANDSHAKE)
        yield silent


def unsent_bytes(silent):
    """What Linux holds on the daemon's side of this connection, or None once that side has closed."""
    ends = [f"0100007F:{port:04X}" for _, port in (silent.getpeername(), silent.getsockname())]
    for line in Path("/proc/net/tcp").read_text(encoding="ascii").splitlines():
        _, local, remote, state, queues, *_ = line.split()
        if [local, remote, state] == [*ends, "01"]:
            return int(queues.partition(":")[0], 16)
    return None
