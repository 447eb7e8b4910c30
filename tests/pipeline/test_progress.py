from boss_data.pipeline.progress import Pace


def test_clips_from_the_cache_do_not_flatter_the_time_left():
    now = [0]
    pace = Pace(900, lambda: now[0])
    for made, seconds in [(False, 0.01)] * 500 + [(True, 2)] * 100:
        now[0] += seconds
        pace.advance(made=made)
    assert str(pace) == "600/900, 0.50 clips/s, 0:10:00 left"
