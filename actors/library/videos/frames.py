"""A few frames, cut from their sheets and set side by side, so that a model is charged for one picture."""

import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

import trio
from attrs import frozen

from actors.contracts.surroundings import Surroundings
from actors.contracts.videos import Frame
from actors.llm.calls import Image
from actors.sources.fetching import fetch
from storage.wording import Refusal

COLUMNS = 3
TILE = (256, 144)
MAX_BYTES = 4 * 2**20
MAX_PIXELS = 5000 * 3000
PATIENCE_S = 20.0


@frozen
class Montage:
    image: Image
    # Row by row.
    times_s: tuple[float, ...]


async def montage_of(around: Surroundings, frames: Sequence[Frame]) -> Montage | None:
    """A frame whose sheet is missing, slow or not a picture is left out."""
    sheets: dict[str, bytes] = {}
    headers = {"Accept": "image/*", "User-Agent": "OpenBiliClaw"}
    with trio.move_on_after(PATIENCE_S):
        for url in dict.fromkeys(frame.sheet_url for frame in frames):
            with suppress(Refusal):
                fetched = await fetch(
                    around.world, url, headers, trusted=lambda _: False, redirects=False, max_bytes=MAX_BYTES
                )
                sheets[url] = fetched.body
    return await around.world.blocking(partial(_assembled, frames, sheets), abandon_on_cancel=True)


def _assembled(frames: Sequence[Frame], sheets: Mapping[str, bytes]) -> Montage | None:
    import PIL.Image

    tiles = []
    for url, data in sheets.items():
        with (
            suppress(OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError),
            PIL.Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "WEBP")) as sheet,
        ):
            for frame in frames if sheet.width * sheet.height <= MAX_PIXELS else ():
                box = (frame.left, frame.top, frame.left + frame.width, frame.top + frame.height)
                if frame.sheet_url == url and box[2] <= sheet.width and box[3] <= sheet.height:
                    tiles.append((frame.at_s, sheet.crop(box).convert("RGB").resize(TILE)))
    if not tiles:
        return None
    whole = PIL.Image.new("RGB", (TILE[0] * COLUMNS, TILE[1] * -(-len(tiles) // COLUMNS)))
    for at, (_, tile) in enumerate(tiles):
        whole.paste(tile, (at % COLUMNS * TILE[0], at // COLUMNS * TILE[1]))
    whole.save(encoded := io.BytesIO(), "JPEG", quality=70)
    return Montage(Image("image/jpeg", encoded.getvalue()), tuple(at_s for at_s, _ in tiles))
