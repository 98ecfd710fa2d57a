"""Runs the program with no network and no processes, unable to change any file outside $HOME."""

import os
import sys
from pathlib import Path

from attrs import evolve

import gateway.daemon
from actors.contracts.world import no_sockets, real_world
from openbiliclaw.__main__ import main
from tests.standins.network import InProcessNetwork, no_processes

_OUTWARD = ("socket.connect", "socket.sendto", "socket.getaddrinfo", "subprocess.Popen", "os.posix_spawn")
_CHANGING = ("os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.chmod", "os.symlink", "shutil.rmtree")


def refuse_beyond_home(event, arguments):
    if event in _OUTWARD:
        raise PermissionError(f"a sealed daemon may not use {event}")
    if event in _CHANGING or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        named = arguments[:2] if event in ("os.rename", "os.symlink") else arguments[:1]
        for path in (Path(os.fsdecode(one)) for one in named if not isinstance(one, int)):
            if not path.resolve().is_relative_to(Path.home().resolve()):
                raise PermissionError(f"a sealed daemon may not change {path}")


def cut_off_world():
    nowhere = InProcessNetwork({})
    return evolve(
        real_world(),
        transport=nowhere,
        resolve=nowhere.resolve,
        spawn=no_processes,
        dial=no_sockets,
        listen=no_sockets,
    )


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    os.chdir(Path.home())
    sys.addaudithook(refuse_beyond_home)
    gateway.daemon.real_world = cut_off_world
    main()
