"""The window against a link on a made-up clock."""

from collections import deque

import pytest

from inkd.daemon.sender import FIRST_PONG_S, Window

STROKE_BYTES = 2000


@pytest.mark.parametrize("bytes_s, round_trip_s", [(125e3, 0.002), (125e3, 0.1), (5e6, 0.05)])
def test_a_link_is_kept_busy_and_its_queue_short(bytes_s, round_trip_s):
    window, pongs = Window(), deque()
    free_at = longest_wait_s = sent_bytes = 0
    for now in (ms / 1000 for ms in range(20_000)):
        while pongs and pongs[0] <= now:
            window.note_pong(pongs.popleft())
        while window.is_open(now):
            free_at = max(free_at, now) + STROKE_BYTES / bytes_s
            longest_wait_s = max(longest_wait_s, free_at - now)
            sent_bytes += STROKE_BYTES
            if window.needs_ping(STROKE_BYTES, now):
                pongs.append(free_at + round_trip_s)
    assert sent_bytes > 0.6 * 20 * bytes_s
    assert longest_wait_s < 5 * STROKE_BYTES / bytes_s + round_trip_s


def test_a_client_that_never_answers_is_not_held_up():
    window = Window()
    assert window.needs_ping(10 * STROKE_BYTES, 0)
    assert not window.is_open(FIRST_PONG_S / 2)
    assert window.is_open(FIRST_PONG_S)
