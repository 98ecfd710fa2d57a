"""Covers for the samples, drawn rather than fetched so that the demo works offline."""

from urllib.parse import quote

# Ground, far shape and near shape.
_PALETTES = (
    ("#f1dfc4", "#e6b98a", "#c9744a"),
    ("#d7e4d2", "#a9c4a4", "#5f8a6b"),
    ("#27324d", "#3d4f78", "#8fa3cf"),
    ("#f3d9d3", "#e5a9a0", "#b8605a"),
    ("#d3e3e8", "#9fc2cd", "#4f8596"),
    ("#ece4cf", "#d9c57f", "#9c8a3e"),
    ("#3a3039", "#5c4759", "#c39a8d"),
)
_SCENES = (
    '<circle cx="160" cy="90" r="66" fill="{far}"/><circle cx="262" cy="38" r="12" fill="{near}"/>'
    '<circle cx="46" cy="150" r="26" fill="{far}"/>',
    '<path d="M0 130Q70 70 150 120T320 96V180H0Z" fill="{far}"/>'
    '<path d="M0 158Q90 124 180 152T320 140V180H0Z" fill="{near}"/><circle cx="58" cy="44" r="16" fill="{far}"/>',
    '<path d="M100 180V84a60 60 0 0 1 120 0v96Z" fill="{far}"/><path d="M0 146H320V180H0Z" fill="{near}"/>',
    '<path d="M0 180 96 52l60 74 62-92 102 146Z" fill="{far}"/><path d="M0 180v-22l320-14v36Z" fill="{near}"/>',
)


def draw_cover(picture: str, variety: int) -> str:
    ground, far, near = _PALETTES[variety % len(_PALETTES)]
    scene = _SCENES[variety // len(_PALETTES) % len(_SCENES)].format(far=far, near=near)
    return "data:image/svg+xml," + quote(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 320 180"><path d="M0 0H320V180H0Z" fill="{ground}"/>'
        f'{scene}<text x="160" y="114" font-size="64" text-anchor="middle">{picture}</text></svg>'
    )
