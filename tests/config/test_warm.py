from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.signals import request_finished, request_started
from django.db import connections

from config.serving import warm
from skills.sql import run_sql


@pytest.fixture
def threads(db):
    warm.share_connections()
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        yield [lambda step, pool=pool: pool.submit(step).result() for pool in (first, second)]
    request_started.disconnect(warm._take)
    request_finished.disconnect(warm._give_back)
    while warm._idle:
        warm._idle.pop().close()


def start():
    request_started.send(None)
    assert run_sql("SELECT 1") == [(1,)]
    return connections["default"]


def finish():
    request_finished.send(None)


def test_requests_in_turn_share_a_connection_and_requests_at_once_do_not(threads):
    one, other = threads
    used = one(start)
    one(finish)
    assert other(start) is used

    assert one(start) is not used
    one(finish)
    other(finish)
    assert one(start) is used
    one(finish)


def test_closing_a_response_twice_gives_its_connection_back_once(threads):
    one, other = threads
    for step in (start, finish, finish):
        one(step)

    assert one(start) is not other(start)
    one(finish)
    other(finish)
