"""What Python's zipfile raises, by one route or another, for an archive that is damaged or beyond it."""

import zlib
from zipfile import BadZipFile

BROKEN_ZIP = (BadZipFile, EOFError, zlib.error, NotImplementedError, OverflowError, ValueError)
