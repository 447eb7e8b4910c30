"""report.html, in headless Chromium."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from support.hums import Hums, hum
from support.recordings import build, row

import boss_data
from boss_data.audio import codec
from boss_data.errors import BossDataError
from boss_data.qc.asr.judgement import LIMITS
from boss_data.qc.report.survey import MOST_BINS, Histogram

SCRIPT = '"><script>alert(1)</script><img src=x onerror=alert(2)>{{ 7 * 7 }}'


def test_it_shows_and_plays_real_clips_with_no_network(page, sample):
    requests, report = [], (sample[0] / "report.html").as_uri()
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report)
    expect(page.locator("article")).to_have_count(20)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 100)")
    expect(page.get_by_role("img", name="Recognition error rate")).to_be_visible()
    expect(page.get_by_role("img", name="Rows by speaker", exact=True)).to_have_count(6)

    rows = boss_data.sql(sample[0], "SELECT id, config, text, duration, qc.asr_error FROM samples").to_pylist()
    worst = max(rows, key=lambda row: (row["asr_error"] or 0) / (LIMITS[row["config"]] or 1))
    clip = page.locator("#worst + .clips article", has_text=worst["id"])
    expect(clip).to_contain_text(worst["text"])
    clip.locator("audio").click(position={"x": 22, "y": 16})
    expect(clip.locator("audio")).to_have_js_property("ended", True, timeout=15_000)
    assert clip.locator("audio").evaluate("audio => audio.currentTime") == pytest.approx(worst["duration"], abs=0.05)
    assert [url for url in requests if not url.startswith("data:")] == [report]


def test_users_text_stays_text(page, tmp_path):
    rows = [row("a", codec.encode(hum(), 16_000), text=SCRIPT, speaker=SCRIPT, language=SCRIPT), row("b", b"")]
    build(tmp_path, rows)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".text")).to_have_text(SCRIPT)
    expect(page.locator("script, img[src=x]")).to_have_count(0)
    expect(page.get_by_role("row", name="undecodable")).to_contain_text("The clip cannot be decoded")


def test_its_size_does_not_grow_with_rows_their_length_or_their_text(tmp_path):
    def size(count, seconds, characters):
        long = [row(f"l{n}", codec.encode(hum(seconds, n), 16_000), text="字" * characters) for n in range(count)]
        build(tmp_path / str(count), [*long, *(row(f"b{n}", b"") for n in range(20 * count))], official=True)
        return (tmp_path / str(count) / "report.html").stat().st_size

    assert size(100, 24, 20_000) < 1.01 * size(20, 12, 500) < 11_000_000


@given(st.lists(st.floats(-120, 40_000), min_size=1))
def test_a_histogram_counts_every_value_in_few_bins(values):
    histogram = Histogram(0.25)
    for value in values:
        histogram.add(value)
    assert histogram.bins.total() == len(values)
    assert max(histogram.bins) - min(histogram.bins) < MOST_BINS
    assert (
        min(histogram.bins) * histogram.step - 1e-6
        <= min(values)
        <= max(values)
        < (max(histogram.bins) + 1) * histogram.step
    )


def test_a_users_own_report_is_not_overwritten_unasked(tmp_path):
    boss_data.build(Hums(out=tmp_path, workers=1))
    (tmp_path / "report.html").write_text("Mine")
    with pytest.raises(BossDataError, match=r"report\.html that boss-data did not write"):
        boss_data.build(Hums(out=tmp_path))
    assert "report.html has changed" in boss_data.verify(tmp_path).problems[0]
