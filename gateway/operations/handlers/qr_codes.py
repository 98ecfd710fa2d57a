"""An address as a picture that a phone can scan."""

import segno


def qr_picture(url: str) -> str:
    return segno.make_qr(url).svg_data_uri(scale=5, light="#fff")
