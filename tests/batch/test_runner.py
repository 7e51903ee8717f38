import itertools
import os
import random
import time

import psutil
import pytest

from groundway.batch.runner import Workers, area_of, run_batch
from groundway.core.errors import GroundwayError, InputError

from helpers.batch import Square, process_id

EVERY_POOL = [Workers(), Workers(3, threads=True), Workers(2)]


def squares(count):
    return [number * number for number in range(count)]


@pytest.mark.parametrize("workers", EVERY_POOL, ids=["inline", "threads", "processes"])
def test_results_keep_the_input_order_although_work_is_grouped_by_area(tmp_path, workers):
    work = Square(tmp_path / "log")
    assert list(run_batch(work, range(700), workers=workers, area=lambda number: number % 5)) == squares(700)
    assert sorted(work.started()) == list(range(700))
    assert {number % 5 for number in work.started()[:3]} == {0}


def test_an_empty_batch_gives_nothing():
    assert list(run_batch(abs, [], workers=Workers(2))) == []


def test_an_endless_input_is_read_only_a_little_ahead_of_a_slow_item():
    source = itertools.count()
    results = run_batch(lambda number: time.sleep(0.5 * (number == 0)), source, workers=Workers(2, threads=True))
    next(results)
    results.close()
    assert next(source) < 1100


@pytest.mark.parametrize("workers", EVERY_POOL, ids=["inline", "threads", "processes"])
def test_an_error_is_raised_in_its_turn_after_the_results_before_it(tmp_path, workers):
    results = []
    with pytest.raises(InputError, match="40 is refused"):
        results.extend(run_batch(Square(tmp_path / "log", refuses=40), range(99), workers=workers, area=lambda n: -n))
    assert results == squares(40)


def test_items_before_an_unreadable_one_get_their_results():
    def items():
        yield from range(5)
        raise InputError("row 6")

    results = []
    with pytest.raises(InputError, match="row 6"):
        results.extend(run_batch(abs, items(), area=lambda number: -number))
    assert results == [0, 1, 2, 3, 4]


def test_a_worker_that_dies_once_costs_nothing(tmp_path):
    work = Square(tmp_path / "log", dies_at=17, dies_once=True)
    assert list(run_batch(work, range(40), workers=Workers(2))) == squares(40)
    assert work.started().count(17) == 2


def test_only_the_item_that_always_kills_its_worker_is_given_up(tmp_path):
    work = Square(tmp_path / "log", dies_at=3)
    assert list(run_batch(work, range(6), workers=Workers(2), if_lost=lambda _: "lost")) == [0, 1, 4, "lost", 16, 25]
    with pytest.raises(GroundwayError, match="died each time that it took item 4"):
        list(run_batch(work, range(6), workers=Workers(2)))


def test_jobs_run_in_other_processes_that_end_with_the_batch():
    ids = set(run_batch(process_id, range(8), workers=Workers(2)))
    assert os.getpid() not in ids
    assert not any(map(psutil.pid_exists, ids))


def test_a_journal_cut_at_any_byte_resumes_with_nothing_lost_or_doubled(tmp_path):
    journal, work = tmp_path / "journal", Square(tmp_path / "log")
    list(run_batch(work, range(10), journal=journal))
    whole = journal.read_bytes()
    for size in [0, 7, len(whole), *random.Random(1).sample(range(len(whole)), 25)]:
        journal.write_bytes(whole[:size])
        work.log.write_text("")
        for _ in range(2):
            assert list(run_batch(work, range(10), journal=journal)) == squares(10)
        whole_records = max(0, whole[:size].count(b"}") - 1)
        assert work.started() == list(range(whole_records, 10))


def test_other_settings_and_rejected_results_are_done_again(tmp_path):
    journal, work = tmp_path / "journal", Square(tmp_path / "log")
    list(run_batch(work, range(3), journal=journal, settings="a"))
    list(run_batch(work, range(3), journal=journal, settings="b"))
    list(run_batch(work, range(3), journal=journal, settings="a", reusable=lambda _, result: result != 4))
    assert work.started() == [0, 1, 2, 0, 1, 2, 2]


def test_a_version_1_journal_keeps_opening(tmp_path):
    journal = tmp_path / "journal"
    journal.write_text(
        '{"format": "groundway-batch-journal", "format_version": 1}\n'
        '{"key": "96d8128a1e99542d08b265714456fe49", "result": "from the journal"}\n'
    )
    assert list(run_batch(abs, [-1, -2], journal=journal)) == ["from the journal", 2]


def test_a_file_that_is_no_journal_is_left_alone(tmp_path):
    (tmp_path / "notes").write_text("mine\n")
    with pytest.raises(InputError, match="not a batch journal"):
        list(run_batch(abs, [1], journal=tmp_path / "notes"))
    assert (tmp_path / "notes").read_text() == "mine\n"


def test_two_runs_cannot_share_a_journal(tmp_path):
    first = run_batch(abs, [1, 2], journal=tmp_path / "journal")
    next(first)
    with pytest.raises(InputError, match="Another run"):
        list(run_batch(abs, [1, 2], journal=tmp_path / "journal"))
    first.close()


def test_neighbours_sort_together():
    helsinki, tallinn, sydney = (60.170, 24.940), (59.437, 24.753), (-33.87, 151.21)
    points = [helsinki, sydney, tallinn, (60.171, 24.941), (float("nan"), 0), (-33.871, 151.211)]
    order = sorted(range(6), key=lambda number: area_of(*points[number]))
    assert abs(order.index(0) - order.index(3)) == abs(order.index(1) - order.index(5)) == 1
