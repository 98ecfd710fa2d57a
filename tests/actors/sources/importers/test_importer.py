import json

from actors.sources.importers import importer
from tests.actors.sources.importers.exports import WATCH, json_record
from tests.running import run_json


def test_no_record_is_lost_or_repeated_where_the_steps_grow(tmp_path):
    short = importer.RECORDS_PER_STEP * importer.SHORT_STEPS
    # Skipped records fill the short steps quickly.
    watches = [json_record("Watched", "Owls", f"{WATCH}owl{number:08}") for number in range(300)]
    (tmp_path / "history").write_text(
        json.dumps([watches[0], *[0] * (short - 150), *watches]), encoding="utf-8"
    )
    result = run_json(tmp_path / "home", "import", tmp_path / "history")
    assert (result["imported"], result["duplicates"], result["skipped"]) == (300, 1, short - 150)
