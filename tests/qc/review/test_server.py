import http.client
import json
import signal
import subprocess
import sys
from functools import partial
from urllib.parse import urlsplit

import pytest
from support.hums import Hums
from support.ratings import hashes

import boss_data
from boss_data.errors import BossDataError


@pytest.fixture
def folder(tmp_path):
    return boss_data.build(Hums(out=tmp_path / "set", count=10, workers=1)).folder


@pytest.fixture
def url(folder):
    with boss_data.review(folder) as review:
        yield review.url


def ask(url, name, body=None, **headers):
    address = urlsplit(url)
    connection = http.client.HTTPConnection(address.hostname, address.port)
    headers = {"Content-Type": "application/json", **{key.replace("_", "-"): value for key, value in headers.items()}}
    path = name if name.startswith("/") else address.path + name
    connection.request("GET" if body is None else "POST", path, body and json.dumps(body), headers)
    reply = connection.getresponse()
    return reply.status, reply.read()


def scores(folder, **changes):
    return {"listener": "one", "audio_sha256": hashes(folder)["low-0"], "naturalness": 4, "coherence": 5, **changes}


def order(url, listener, config=""):
    turns = (ask(url, f"turn?listener={listener}&config={config}&position={n}")[1] for n in range(10 if config else 20))
    return [json.loads(turn)["clip"]["audio_sha256"] for turn in turns]


def test_each_listener_has_a_lasting_order_of_every_clip(folder, url):
    clips = hashes(folder)
    assert urlsplit(url).hostname == "127.0.0.1"
    assert sorted(order(url, "one")) == sorted(clips.values())
    assert list(clips.values()) != order(url, "one") != order(url, "two")
    assert set(order(url, "one", "low")) == {digest for id, digest in clips.items() if id.startswith("low")}
    with boss_data.review(folder) as again:
        assert order(again.url, "ONE") == order(url, "one")


def test_nothing_is_served_without_the_token_or_to_another_site(folder, url):
    clip = f"audio/{hashes(folder)['low-0']}"
    assert ask(url, clip)[1].startswith(b"fLaC")
    for name, body in (clip, None), ("ratings", scores(folder)):
        assert ask(url, f"/{name}", body)[0] == 403
        assert ask(url, f"/guess/{name}", body)[0] == 403
        assert ask(url, name, body, Host="rebound.example")[0] == 403
        assert ask(url, name, body, Origin="http://127.0.0.1:1")[0] == 403
    assert ask(url, "ratings", scores(folder), Content_Type="text/plain")[0] == 400
    assert ask(url, "../manifest.json")[0] == ask(url, "server.py")[0] == 404
    assert not (folder / "ratings").exists()


@pytest.mark.parametrize(
    "change",
    [
        {"naturalness": 0},
        {"coherence": None},
        {"listener": ""},
        {"audio_sha256": "0" * 64},
        {"comment": "x" * 2001},
        {"comment": "\ud800"},
    ],
)
def test_a_bad_rating_is_refused(folder, url, change):
    assert ask(url, "ratings", scores(folder, **change))[0] == 400
    assert not (folder / "ratings").exists()


def test_a_listeners_name_is_never_a_path(folder, url):
    assert ask(url, "ratings", scores(folder, listener="../../甲"))[0] == 200
    [file] = folder.parent.rglob("*.jsonl")
    assert file.parent == folder / "ratings"
    assert boss_data.sql(folder, "SELECT listener FROM ratings").to_pylist() == [{"listener": "../../甲"}]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_rating_outlasts_the_command(folder, stop):
    command = [sys.executable, "-m", "boss_data", "review", folder]
    # A shell's background job ignores Ctrl-C, and so would its children.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as process:
        assert ask(process.stdout.readline().strip(), "ratings", scores(folder))[0] == 200
        process.send_signal(stop)
    assert boss_data.sql(folder, "SELECT id, coherence FROM ratings").to_pylist() == [{"id": "low-0", "coherence": 5}]
    if stop != signal.SIGKILL:
        assert process.returncode == 0
        assert "1 listener gave 1 rating" in (folder / "README.md").read_text()


def test_a_rebuild_under_a_review_is_called_that(folder, url):
    boss_data.build(Hums(out=folder, seed=1, workers=1, replace=True))
    assert b"built again" in ask(url, "turn?listener=one")[1]


def test_wrong_options_are_explained(folder, url):
    with pytest.raises(BossDataError, match='Did you mean "high"'):
        boss_data.review(folder, config="hihg")
    with pytest.raises(BossDataError, match="is not free"):
        boss_data.review(folder, port=urlsplit(url).port)
