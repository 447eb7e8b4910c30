"""The review page in headless Chromium."""

import pytest
from playwright.sync_api import expect
from support.hums import Hums
from support.ratings import hashes

import boss_data

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>"


@pytest.fixture
def folder(tmp_path):
    return boss_data.build(Hums(out=tmp_path / "set", configs=("low",), text=SCRIPT, workers=1)).folder


def hear(page, number):
    expect(page.locator("#place")).to_contain_text(f"Clip {number}")
    if page.locator("audio").evaluate("audio => audio.paused && !audio.played.length"):
        page.keyboard.press("Space")
    expect(page.locator("audio")).to_have_js_property("ended", True)


def rate(page, number, keys):
    hear(page, number)
    page.keyboard.type(keys, delay=30)


def stored(folder):
    rows = boss_data.sql(folder, "SELECT listener, naturalness, coherence, comment FROM ratings ORDER BY rated_at")
    return [tuple(row.values()) for row in rows.to_pylist()]


def test_a_listener_plays_rates_reloads_and_finishes_by_keyboard(page, folder):
    with boss_data.review(folder) as review:
        page.goto(review.url)
        page.get_by_label("Your name").fill("<i>甲")
        page.keyboard.press("Enter")
        expect(page.locator("#text")).to_have_text(SCRIPT)
        expect(page.locator("#name")).to_have_text("<i>甲")
        rate(page, 1, "4c2 </script>\n5")
        expect(page.locator("#progress")).to_have_text("1 of 3 rated")
        assert stored(folder) == [("<i>甲", 4, 5, "2 </script>")]
        page.reload()
        rate(page, 2, "21")
        expect(page.locator("#progress")).to_have_text("2 of 3 rated")

    with boss_data.review(folder, listener="<I>甲") as review:
        page.goto(review.url)
        rate(page, 3, "33")
        expect(page.locator("#done")).to_be_visible()
        for number in 3, 2, 1:
            page.keyboard.press("ArrowLeft")
            expect(page.locator("#place")).to_contain_text(f"Clip {number}")
        expect(page.locator("#comment")).to_have_value("2 </script>")
        expect(page.locator("[aria-pressed=true]")).to_have_text(["4 Good", "5 Excellent"])
        page.locator("#coherence").get_by_text("1 Bad").click()
        expect(page.locator("#place")).to_contain_text("Clip 2")
    assert [scores[1:] for scores in stored(folder)] == [(2, 1, ""), (3, 3, ""), (4, 1, "2 </script>")]


def test_a_clip_that_has_not_played_cannot_be_rated(page, folder):
    page.add_init_script("HTMLMediaElement.prototype.play = () => Promise.reject()")
    with boss_data.review(folder, listener="one") as review:
        page.goto(review.url)
        expect(page.locator("#place")).to_contain_text("Clip 1")
        page.keyboard.type("55", delay=30)
        expect(page.get_by_role("alert")).to_contain_text("Hear the clip to its end")
    assert not stored(folder)


def test_an_unfinished_rating_is_announced_and_waits(page, folder):
    with boss_data.review(folder, listener="one") as review:
        page.goto(review.url)
        rate(page, 1, "cbroken\n2")
        page.keyboard.press("ArrowRight")
        expect(page.get_by_role("alert")).to_contain_text("is not saved")
        page.keyboard.press("ArrowLeft")
        expect(page.locator("#comment")).to_have_value("broken")
        expect(page.locator("[aria-pressed=true]")).to_have_text("2 Poor")


def test_a_rating_that_cannot_be_saved_says_so_and_stays(page, folder):
    with boss_data.review(folder, listener="one") as review:
        page.goto(review.url)
        hear(page, 1)
    page.keyboard.type("55", delay=30)
    expect(page.get_by_role("alert")).to_contain_text("This rating was not saved")
    expect(page.locator("#place")).to_contain_text("Clip 1")


def test_another_page_can_neither_hear_nor_rate_even_with_the_address(page, folder):
    digest = hashes(folder)["low-0"]
    with boss_data.review(folder) as review:
        page.route(
            "http://127.0.0.1:8123/", lambda route: route.fulfill(body="<p>Another site", content_type="text/html")
        )
        page.goto("http://127.0.0.1:8123/")
        outcomes = page.evaluate(
            """async ([url, digest]) => {
                const body = JSON.stringify({ listener: "x", audio_sha256: digest, naturalness: 1, coherence: 1 });
                const headers = { "Content-Type": "application/json" };
                const audio = new Audio(`${url}audio/${digest}`);
                const tries = await Promise.allSettled([
                    new Promise((onloadeddata, onerror) => Object.assign(audio, { onloadeddata, onerror })),
                    fetch(`${url}audio/${digest}`),
                    fetch(`${url}ratings`, { method: "POST", body, headers }),
                    fetch(`${url}ratings`, { method: "POST", body, mode: "no-cors" }),
                ]);
                return tries.map((one) => one.status);
            }""",
            [review.url, digest],
        )
    assert outcomes == ["rejected"] * 4
    assert not stored(folder)
