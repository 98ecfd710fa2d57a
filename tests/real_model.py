"""A real llama.cpp server with a very small model, for tests that are opted into.

Set OPENBILICLAW_LLAMA_SERVER to the llama-server program. The model is downloaded and converted once.
"""

import os
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import platformdirs
import pytest

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMALL = "HuggingFaceTB/SmolLM2-360M-Instruct"
READY_WITHIN_S = 120


@contextmanager
def real_model(model=SMALLEST, *, window=2048, slots=1):
    """Yield the server's base URL, or skip the test. Each of the slots has a window of its own."""
    program = os.environ.get("OPENBILICLAW_LLAMA_SERVER")
    if not program:
        pytest.skip("OPENBILICLAW_LLAMA_SERVER does not name llama.cpp's llama-server")
    weights, port = weights_of(model), _free_port()
    command = [program, "--model", weights, "--host", "127.0.0.1", "--port", str(port), "--jinja"]
    # More threads than free cores make it far slower.
    threads = max(1, (os.cpu_count() or 1) // 2)
    command += ["--ctx-size", str(window * slots), "--parallel", str(slots), "--threads", str(threads)]
    with tempfile.TemporaryFile() as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            if not _became_ready(server, f"http://127.0.0.1:{port}/health"):
                log.seek(0)
                pytest.fail(f"llama-server did not start:\n{log.read().decode(errors='replace')[-2000:]}")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def weights_of(model):
    weights = platformdirs.user_cache_path("openbiliclaw-tests") / f"{model.partition('/')[2]}.gguf"
    if not weights.exists():
        # Without the guard on PYTHONPATH, which keeps every other process on loopback.
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        converter = Path(__file__).with_name("to_gguf.py")
        subprocess.run(["uv", "run", "--script", converter, model, weights], env=environment, check=True)
    return weights


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _became_ready(server, url):
    deadline_s = time.monotonic() + READY_WITHIN_S
    while server.poll() is None and time.monotonic() < deadline_s:
        with suppress(httpx.TransportError):
            if httpx.get(url, trust_env=False).is_success:
                return True
        time.sleep(0.2)
    return False
