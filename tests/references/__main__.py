"""Rewrites the generated references, and records what is newly offered. It never takes a promise back."""

import os
import sys

# Help is read in the system's language, as its modules are imported.
os.environ["LC_ALL"] = "C.UTF-8"

from tests.references import promises
from tests.references.pages import generated_pages

for path, text in generated_pages().items():
    path.write_text(text, encoding="utf-8", newline="\n")
now = promises.offered()
if lost := list(promises.broken(promises.promised(), now)):
    sys.exit("\n".join(["These were promised, and no longer hold:", *lost]))
promises.PROMISED.write_text("".join(f"{line}\n" for line in sorted(now)), encoding="utf-8", newline="\n")
