"""A picture made small enough to show to a model."""

import io

from actors.llm.calls import Image

MAX_PIXELS = 4096 * 4096


def shrunk(data: bytes, longest_side: int) -> Image | None:
    """None if it is no picture, or too large to open. Its metadata, such as where it was taken, is left behind."""
    import PIL.Image

    small = io.BytesIO()
    try:
        with PIL.Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "WEBP", "GIF")) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                return None
            picture.thumbnail((longest_side, longest_side))
            picture.convert("RGB").save(small, "JPEG", quality=70)
    except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError):
        return None
    return Image("image/jpeg", small.getvalue())
