import json

import boss_data


def hashes(folder):
    """Each row's audio hash by its id, as DuckDB works it out."""
    rows = boss_data.sql(folder, "SELECT id, sha256(audio.bytes) AS hash FROM samples").to_pylist()
    return {row["id"]: row["hash"] for row in rows}


def rating(listener, digest, naturalness, coherence=4, at="2030-01-01T10:00:00Z", **more):
    scores = {"naturalness": naturalness, "coherence": coherence}
    return {"listener": listener, "audio_sha256": digest, **scores, "rated_at": at, **more}


def write_ratings(path, ratings):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(one, ensure_ascii=False) + "\n" for one in ratings), encoding="utf-8")
