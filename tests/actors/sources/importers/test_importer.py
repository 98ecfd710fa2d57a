import json
from itertools import islice

from actors.sources.importers import importer
from tests.actors.sources.importers.exports import WATCH, json_record
from tests.running import run_json


def test_no_record_is_lost_or_repeated_where_the_steps_grow(tmp_path):
    count = 8 * importer.RECORDS_PER_STEP
    watches = [json_record("Watched", "Owls", f"{WATCH}owl{number:08}") for number in range(count)]
    (tmp_path / "history").write_text(json.dumps([*watches, 0, watches[0]]), encoding="utf-8")
    result = run_json(tmp_path / "home", "import", tmp_path / "history")
    assert (result["imported"], result["duplicates"], result["skipped"]) == (count, 1, 1)


def test_a_command_alone_takes_few_steps_and_none_outgrows_memory():
    sizes = list(islice(importer._sizes_alone(), 20))
    assert sum(sizes) > 250_000
    assert (sizes[0], max(sizes)) == (importer.RECORDS_PER_STEP, importer.RECORDS_PER_STEP_ALONE)
