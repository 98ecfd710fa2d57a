"""The real OpenViking server on loopback, with a stand-in for the models that it needs."""

import json
import os
import re
import socket
import subprocess
import time
import zlib
from contextlib import contextmanager, suppress

import httpx

from tests.standins.network import body_of, on_socket
from tests.standins.openviking import ROOT_KEY

EXECUTABLE = os.environ.get("OPENVIKING_SERVER", "")
# Wide enough that none of the test's words share a place.
WIDTH = 1024
STARTS_WITHIN_S = 180
OFF = {"enabled": False}


def _hashed_words(text):
    counts = [1e-3] * WIDTH
    for word in re.findall(r"\w+", text.casefold()):
        counts[zlib.crc32(word.encode()) % WIDTH] += 1
    length = sum(count**2 for count in counts) ** 0.5
    return [count / length for count in counts]


async def _models(scope, receive, send):
    asked = json.loads(await body_of(receive))
    if scope["path"].endswith("/embeddings"):
        texts = [asked["input"]] if isinstance(asked["input"], str) else asked["input"]
        reply = {"data": [{"index": n, "embedding": _hashed_words(text)} for n, text in enumerate(texts)]}
    else:
        message = {"role": "assistant", "content": "A summary."}
        reply = {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
    reply["usage"] = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    headers = [(b"content-type", b"application/json")]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": json.dumps(reply).encode()})


def _wait_for(server, http, log):
    deadline = time.monotonic() + STARTS_WITHIN_S
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if http.get("/health").is_success:
                return
        time.sleep(0.5)
    raise AssertionError(f"OpenViking did not start:\n{log.read_text(encoding='utf-8')[-3000:]}")


@contextmanager
def real_openviking(folder):
    """Yields its address, and the keys of two users of one account."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with on_socket(_models) as models, (log := folder / "server.log").open("wb") as output:
        model = {"provider": "openai", "api_base": f"{models}/v1", "api_key": "x", "model": "m"}
        config = {
            "server": {
                "host": "127.0.0.1",
                "port": port,
                "root_api_key": ROOT_KEY,
                "usage_reporter": OFF,
                "observability": {"metrics": OFF, "traces": OFF, "logs": OFF},
            },
            "telemetry": {"tracer": OFF},
            "storage": {"workspace": str(folder / "data")},
            "embedding": {"dense": model | {"dimension": WIDTH}},
            "vlm": model,
        }
        (folder / "ov.conf").write_text(json.dumps(config), encoding="utf-8")
        # It inherits the tests' guard, so its Python can reach nothing but loopback.
        variables = os.environ | {
            "HOME": str(folder),
            "no_proxy": "*",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        }
        command = [EXECUTABLE, "--config", str(folder / "ov.conf")]
        server = subprocess.Popen(command, env=variables, cwd=folder, stdout=output, stderr=output)
        try:
            url = f"http://127.0.0.1:{port}"
            with httpx.Client(
                base_url=url, headers={"X-API-Key": ROOT_KEY}, trust_env=False, timeout=60
            ) as http:
                _wait_for(server, http, log)
                accounts = "/api/v1/admin/accounts"
                made = [
                    http.post(accounts, json={"account_id": "team", "admin_user_id": "one"}),
                    http.post(f"{accounts}/team/users", json={"user_id": "two"}),
                ]
            yield url, [reply.raise_for_status().json()["result"]["user_key"] for reply in made]
        finally:
            server.kill()
            server.wait()
