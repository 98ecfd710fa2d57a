from itertools import count

from supervision.last_result import LastResult


def test_work_is_done_again_only_when_what_it_is_given_differs_from_last_time():
    last, turns = LastResult(), count()
    results = [last.of(lambda: next(turns), given=given) for given in (None, None, [1], [1], [2], [1])]
    assert results == [0, 0, 1, 1, 2, 3]
