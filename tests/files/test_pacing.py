import numpy as np
import pytest

from stereolive.errors import SourceError
from stereolive.sources import open_source
from stereolive.sources.pacing import Player
from tests.files.media import number_of, numbered, write_image, write_video


class Clock:
    now_s = 100.0

    def __call__(self):
        return self.now_s


@pytest.fixture
def clip(tmp_path):
    path = write_video(tmp_path / "clip.mp4", 10, 25)
    with open_source(path, path) as source:
        yield source


def play(source, count, busy_s=0.0, **options):
    """(frame number, seconds since the start) of each pair, for a viewer that needs `busy_s` for one."""
    clock, shown = Clock(), []
    player = Player(source, clock=clock, **options)
    while len(shown) < count and not player.ended:
        clock.now_s += player.wait_s() + 1e-9
        if pair := player.poll():
            shown.append((number_of(pair.left), clock.now_s - 100))
            clock.now_s += busy_s
    return np.array(shown)


@pytest.mark.parametrize("speed", [0.5, 1, 4])
def test_pairs_come_on_time_and_loop(clip, speed):
    shown = play(clip, 25, speed=speed)
    assert shown[:, 0].tolist() == [n % 10 for n in range(25)]
    assert shown[:, 1] == pytest.approx(np.arange(25) * 0.04 / speed, abs=1e-6)


def test_a_slow_viewer_keeps_real_time_unless_every_pair_is_wanted(clip):
    assert play(clip, 99, 0.121, loop=False)[:, 0].tolist() == [0, 3, 6, 9]
    clip.seek(0)
    assert play(clip, 99, 0.121, loop=False, drop_late=False)[:, 0].tolist() == list(range(10))


def test_a_decoder_that_cannot_keep_up_plays_slower_and_not_in_leaps(clip):
    clock, skip_to = Clock(), clip.skip_to

    def decode_slowly(time_s):
        clock.now_s += 0.09
        skip_to(time_s)

    clip.skip_to, player, shown = decode_slowly, Player(clip, clock=clock, loop=False), []
    while not player.ended:
        clock.now_s += 0.2
        if pair := player.poll():
            shown.append(number_of(pair.left))
    assert shown[-1] == 9
    assert np.diff(shown).max() <= 2


def test_stepping_both_ways_and_resuming_where_it_paused(clip):
    clock = Clock()
    player = Player(clip, clock=clock)
    player.seek(0.09)
    assert number_of(player.take().left) == 2
    player.wait_s()
    clock.now_s += 60
    assert [number_of(player.step(way).left) for way in (1, 1, -1, -1, -1, -1, -1)] == [3, 4, 3, 2, 1, 0, 0]
    clock.now_s += 60
    player.resume()
    assert number_of(player.poll().left) == 1
    assert player.poll() is None


def test_looping_can_be_switched_on_at_the_end(clip):
    player = Player(clip, loop=False, clock=Clock())
    assert len(list(iter(player.take, None))) == 10
    assert player.ended
    player.loop = True
    assert player.take().restart


def test_a_still_pair_is_shown_once(tmp_path):
    path = write_image(tmp_path / "a.png", numbered(1))
    with open_source(path, path) as source:
        assert len(play(source, 5)) == 1


def test_the_built_in_scene_is_the_default_and_knows_its_metres():
    with open_source() as source:
        assert (source.name, source.duration_s, source.pair_count) == ("demo", 10, 300)
        assert source.calibration.baseline_mm > 0
        source.seek(9.91)
        assert [round(30 * pair.time_s) for pair in source] == [297, 298, 299]
    assert source.read() is None
    with pytest.raises(SourceError, match="room"):
        open_source("demo:nothing")
