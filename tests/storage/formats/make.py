"""Keeps a database and an export of the present format, which every later release must open.

Run `python -m tests.storage.formats.make` once for each new format. All of the content is invented.
"""

import gzip
import json
import tempfile
from pathlib import Path

import tests.conftest  # noqa: F401 (it keeps this off the network)
from gateway.operations.wire import encode
from storage.database import FORMAT
from storage.home import Home
from tests.storage.lived_in import export_of, live_in, opened, rows_of
from tests.virtual_time import run_virtually

HERE = Path(__file__).parent


def keep(name, content):
    # One that was released is never made again.
    with (HERE / name).open("xb") as file:
        file.write(gzip.compress(content, mtime=0) if name.endswith(".gz") else content)


async def make(folder):
    await live_in(folder)
    keep(f"{FORMAT}.db.gz", Home(folder).database.read_bytes())
    counts = {name: len(rows) for name, rows in sorted(rows_of(folder).items())}
    keep(f"{FORMAT}.json", json.dumps(counts, indent=2).encode() + b"\n")
    async with opened(folder) as app:
        keep(f"{FORMAT}.jsonl.gz", b"".join(encode(record) + b"\n" for record in await export_of(app)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        run_virtually(make, Path(temporary))
