"""Each exhibit's claim, through the real pipeline. `sweep.py` runs the scripted visitor on every rig."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

import stereolive as sl
from stereolive import stimuli
from stereolive.app.visitor.captions import load_captions
from stereolive.app.visitor.exhibits.camouflage import BODY_DOTS, hidden
from stereolive.app.visitor.exhibits.relief import CARVED, carve
from stereolive.app.visitor.table import EXHIBITS, TABLE
from stereolive.app.visitor.watcher import Watcher
from stereolive.rig import Calibration
from tests.visitor import sweep
from tests.visitor.stand import Rig, Stand

SIZE = (320, 240)
SETTINGS = sl.Settings().changed("rig", align=False)
RIG = Rig(60, 8, width_px=320)


@cache
def visit():
    return sweep.visit(Stand(RIG, 8))


def results(scene, times_s, alter=lambda left, right: (left, right), metric=True):
    scene = stimuli.scene(scene, SIZE)
    calibration = Calibration.ideal(SIZE, scene.focal_px, scene.baseline_mm) if metric else None
    pipeline = sl.Pipeline(calibration, SETTINGS)
    for index, time_s in enumerate(times_s):
        yield pipeline.process(sl.RawPair(*alter(*scene.render(time_s)), index / 5))


def play(name, scene, times_s, act=False, live=False, **options):
    """At five frames a second, whatever the scene's own times."""
    exhibit = TABLE[name].load()(live=live)
    shown = []
    for result in results(scene, times_s, **options):
        if act and len(shown) == len(times_s) - 2:
            exhibit.act()
        shown.append(exhibit.show(result))
    return shown


def likeness(first, second):
    return np.corrcoef(first.ravel(), second.ravel())[0, 1]


@pytest.mark.parametrize("name", sweep.ONE_VISIT)
def test_a_bare_hand_reaches_the_payoff_and_an_empty_room_does_not(name):
    assert visit().payoffs(name) > 0
    assert visit().payoffs(name, empty=True) == 0
    shown = visit().shown[name]
    assert [(d.verdict.key, d.someone) for d in (shown[10], shown[-1])] == [("empty", False)] * 2
    assert sum(sound.kind == "cheer" for d in shown for sound in d.sounds) == 1
    captions = load_captions()
    assert all(captions.say(name, key) for key in {"try"} | {d.verdict.key for d in shown})


def test_the_hand_rejoins_farther_out_than_it_split_and_closer_never_reads_as_farther():
    keys = [d.verdict.key for d in visit().shown["double-vision"]]
    split_m, joined_m = (visit().depths_m[keys.index(key)] for key in ("double", "later"))
    assert 0.3 < split_m < joined_m < 1.4
    track = visit().shown["double-vision"][keys.index("later")].chart.chart
    assert track.joined_arcmin < track.split_arcmin - 15
    assert visit().worst_step_back() < 5


def test_a_hand_that_pops_into_view_leaves_no_mark():
    shown = play("double-vision", "double-vision", [0] + [1.6] * 5 + [5] * 8)[-1]
    assert (shown.verdict.key, shown.chart.chart.split_arcmin) == ("double", None)


def test_the_cell_is_heard_most_at_its_favourite_distance():
    shown = visit().shown["neuron"]
    spikes = np.array([sum(sound.kind == "spike" for sound in d.sounds) for d in shown])
    found, hunting = (np.array([d.verdict.key == key for d in shown]) for key in ("found", "hunting"))
    assert spikes[found].mean() > 3 * spikes[hunting].mean()
    curve = shown[90].chart.chart.curves[0]
    assert (np.nanargmax(curve) + 0.5) / len(curve) == pytest.approx(0.55, abs=0.12)


def test_a_negative_silences_the_cell_at_its_favourite_distance():
    times_s = [0, 1.6, 1.6, 1.6, *np.arange(4, 6.5, 0.15)]
    best = int(np.argmax([d.chart.chart.rate for d in play("neuron", "neuron", times_s)]))
    shown = play("neuron", "neuron", times_s[:best] + [times_s[best]] * 3, act=True)
    assert shown[-3].chart.chart.rate > 0.45 > 0.1 > shown[-1].chart.chart.rate


def test_two_eyes_pop_bubbles_faster_than_one():
    shown = sweep.play(Stand(RIG, 5))
    two, one = shown[-1].chart.chart.scores
    assert two / 20 > 1.5 * one / 10
    assert (shown[-1].verdict.key, shown[-1].payoff, shown[50].busy) == ("two-won", True, True)
    assert sum(sound.kind == "pop" for d in shown for sound in d.sounds) == two + one
    for game in (d.chart.chart for d in shown):
        assert game.nearness is None or game.stage != "one"
        if game.stage == "two":
            assert all(abs(b.nearness - game.nearness) < 0.15 for b in game.bubbles if 0 < b.burst < 0.1)


def test_depth_gives_centimetres_only_with_a_calibration_and_drains_when_a_camera_is_covered():
    times_s = [0, 3.8, 3.8, 3.8] + [8.2] * 5
    shown, scene = play("depth", "depth", times_s), stimuli.scene("depth", SIZE)
    true_cm = scene.focal_px * scene.baseline_mm / 10 / scene.truth_px(3.8).max()
    assert shown[3].verdict[::2] == ("nearest", pytest.approx(true_cm, abs=8))
    assert shown[-1].verdict.key == "lost"
    assert shown[-1].pictures["brain-view"].std(axis=(0, 1)).max() < 5
    assert play("depth", "depth", times_s[:4], metric=False)[-1].verdict.key == "found"


@pytest.mark.parametrize("turn_deg", [-30, 30])
def test_turning_the_relief_slides_what_is_near(turn_deg):
    level = np.zeros(CARVED[::-1], np.float32)
    level[100:140, 140:180] = 0.9
    bright = carve(level, np.zeros((1, 1), np.uint8), turn_deg)[240, :, 1] > 130
    assert (np.flatnonzero(bright).mean() - 320) * np.sign(turn_deg) > 40


def test_two_real_pictures_are_unmixed_in_colour_but_not_at_fifty_fifty():
    shown = play("unmix", "unmix", np.arange(50) / 5, act=True)

    def separation(pictures):
        outputs, eyes = (pictures["first"], pictures["second"]), (pictures["left"], pictures["right"])
        return max(min(map(likeness, order, eyes, strict=True)) for order in (outputs, outputs[::-1]))

    assert "stored" in shown[0].pictures
    assert [d.verdict.key for d in (shown[5], shown[-3], shown[-1])] == ["working", "done", "even"]
    assert separation(shown[-3].pictures) > 0.95
    assert separation(shown[-1].pictures) < 0.7


def test_two_real_pictures_take_turns_in_patches():
    shown = play("rivalry", "rivalry", np.arange(40) / 5)
    for eye in ("left", "right"):
        winning = [d.pictures for d in shown[5:] if d.verdict.key == f"{eye}-wins"]
        assert np.median([likeness(each["brain-view"], each[eye]) for each in winning]) > 0.95
    patchy = next(d.pictures for d in shown if d.verdict.key == "patchy")
    for eye in ("left", "right"):
        assert np.mean(cv2.absdiff(patchy["brain-view"], patchy[eye]).max(axis=2) < 3) > 0.1


def test_neither_eye_alone_has_the_hidden_shape(rng):
    shape = np.zeros((120, 160), np.uint8)
    shape[30:90, 50:110] = BODY_DOTS
    for eye in hidden(shape, rng):
        for shift in range(1, 7):
            assert np.mean((eye == np.roll(eye, shift, 1))[25:95, 40:115]) == pytest.approx(0.5, abs=0.03)


def test_the_visitors_shape_is_found_again_from_the_dots():
    scene, times_s = stimuli.scene("visitor", SIZE), [0, 2, 2, 2]
    child = scene.truth_px(2) > scene.truth_px(0) + 1
    found = cv2.resize(play("camouflage", "visitor", times_s)[-1].pictures["brain-view"], SIZE)[..., 2] > 130
    assert (child & found).sum() / (child | found).sum() > 0.7


@pytest.mark.parametrize("mirrored", [False, True])
def test_through_glasses_the_shape_stands_in_front(mirrored):
    picture = play("camouflage", "visitor", [0, 2, 2, 2, 2], act=True, live=mirrored)[-1].pictures[
        "brain-view"
    ]
    cyan, _, red = cv2.split(picture[::4, ::4][:, :: -1 if mirrored else 1])
    in_front, behind = (np.mean(red == np.roll(cyan, shift, 1)) for shift in (BODY_DOTS, -BODY_DOTS))
    assert in_front > behind + 0.04


def test_the_volunteer_sets_near_and_far_with_a_hand():
    watcher, seen = Watcher(), []
    for index, result in enumerate(results("visitor", [0] + [4.5] * 3 + [3.5] * 3 + [4.5] * 2 + [4] * 2)):
        seen.append(watcher.update(result))
        if index in (0, 3, 6):
            assert watcher.set_end("near" if index == 3 else "far") == (index > 0)
    assert seen[8].hand.nearness > 0.9
    assert 0.2 < seen[10].hand.nearness < 0.7
    assert seen[10].span[:2] == (seen[6].hand.lead, seen[3].hand.lead)


def test_a_change_of_light_is_no_visitor():
    gains = iter([1, 1, 0.6, 0.6, 0.6, 1.2, 1.2, 1.2])
    watcher = Watcher()

    def lit(*views):
        gain = next(gains)
        return [cv2.convertScaleAbs(view, alpha=gain) for view in views]

    assert not any(watcher.update(result).present for result in results("visitor", [0] * 8, lit))


@pytest.mark.parametrize("shape", [(1, 1, 3), (90, 40, 3), (120, 160, 3)])
@pytest.mark.parametrize("level", [0, 255])
def test_blank_views_and_odd_clocks_give_every_exhibit_something_true_to_say(shape, level):
    blank, captions = np.full(shape, level, np.uint8), load_captions()
    result = sl.Pipeline(None, SETTINGS).process(sl.RawPair(blank, blank))
    for name in EXHIBITS:
        exhibit = TABLE[name].load()()
        for time_s in (5, 5, 5.1, 0, 1e6):
            shown = exhibit.show(replace(result, time_s=time_s))
        assert shown.verdict.key == {"depth": "lost", "channels": "blank"}.get(name, "empty")
        assert captions.say(name, shown.verdict.key)
        assert shown.pictures.keys() <= exhibit.layout.pictures.keys()


def test_a_real_hand_that_was_there_from_the_start_is_found(data):
    folder, watcher = data / "video" / "lenacv-office", Watcher()
    pipeline = sl.Pipeline(sl.load_calibration(folder / "stereo_cam.yml"), SETTINGS)
    with sl.open_source(folder / "left_video.avi", folder / "right_video.avi") as source:
        for _ in range(30):
            seen = watcher.update(pipeline.process(source.read()))
    assert 640 * (seen.wall + seen.hand.lead) == pytest.approx(70, abs=8)
