import os

import pytest

from astroclf_core import Cancelled, Job, jobs


def tagged(number):
    return number, os.getpid()


def test_little_work_stays_in_this_process():
    assert list(jobs.fan_out(tagged, range(5), 5)) == [(n, os.getpid()) for n in range(5)]


@pytest.mark.skipif(os.cpu_count() == 1, reason="one core has nowhere to fan out to")
def test_much_work_goes_to_other_processes_and_keeps_its_order(monkeypatch):
    monkeypatch.delenv("LOKY_MAX_CPU_COUNT")
    monkeypatch.setattr(jobs, "_WORTH_PROCESSES_SECONDS", 0)
    numbers, processes = zip(*jobs.fan_out(tagged, range(200), 200), strict=True)
    assert numbers == tuple(range(200))
    assert processes[-1] != os.getpid()


def test_progress_gives_the_time_left_and_cancelling_stops_the_work():
    seen = []
    job = Job(seen.append)
    job.begin("Working", 4)
    job.advance(2)
    job.cancel()
    with pytest.raises(Cancelled):
        job.advance()
    assert [(p.stage, p.done, p.seconds_left is None) for p in seen] == [
        ("Working", 0, True),
        ("Working", 2, False),
    ]


def test_a_paused_job_and_its_parts_wait_at_their_next_report(monkeypatch):
    slept, job = [], Job()
    monkeypatch.setattr(jobs.time, "sleep", slept.append)
    job.advance()
    job.pause(1000)
    job.silent().advance()
    assert [round(each, -3) for each in slept] == [1000]
