from benchmarks.screening_accuracy import Tally, tally

TRUTH = {"frames": 100, "flashes": [[10, 12], [50, 50]], "unsure": [[80, 81]]}
UNLIT = 100 - 15 - 13 - 14


def test_a_span_may_miss_a_flash_by_one_frame_but_not_two():
    assert tally(TRUTH, [(13, 13), (52, 52)]) == Tally(flashes=2, found=1, false=1, unlit=UNLIT)


def test_a_pulse_on_unsure_frames_is_neither_found_nor_false():
    assert tally(TRUTH, [(81, 82)]) == Tally(flashes=2, unlit=UNLIT)


def test_one_long_span_finds_everything_and_pays_in_spill():
    assert tally(TRUTH, [(0, 99)]) == Tally(flashes=2, found=2, unlit=UNLIT, spilled=UNLIT)
