"""Whether a licence lets a dataset be shared."""

import re

from boss_data.errors import UsageError
from boss_data.manifests.manifest import Terms

UNKNOWN = "unknown"
PROJECT_LICENSE = "apache-2.0"
# The Hub's names for licences that allow sharing adapted work. Speaking a text adapts it, so "no derivatives" is out.
SHAREABLE = frozenset({
    "apache-2.0", "mit", "bsd-2-clause", "bsd-3-clause", "cc0-1.0", "cc-by-2.0", "cc-by-3.0", "cc-by-4.0",
    "cc-by-sa-3.0", "cc-by-sa-4.0", "cc-by-nc-3.0", "cc-by-nc-4.0", "cc-by-nc-sa-3.0", "cc-by-nc-sa-4.0", "odc-by",
    "odbl", "pddl", "unlicense",
})  # fmt: skip


def license_name(typed: str) -> str:
    """Turn "CC BY 4.0" into the Hub's "cc-by-4.0". Any other licence stays as typed."""
    if re.match(r"\s*(/|~|\.\.?/)", typed):
        raise UsageError("--license takes a licence's name, such as cc-by-4.0, not a file's path.")
    name = re.sub(r"[\s_]+", "-", typed.strip().lower())
    name = {"cc0": "cc0-1.0"}.get(name, name)
    return name if name in SHAREABLE or name == UNKNOWN else " ".join(typed.split())


def spoken_terms(text_license: str, model_license: str) -> Terms:
    """Give the terms of a text spoken by a model. A model under a shareable licence puts none on its output."""
    license = text_license if model_license in SHAREABLE else model_license
    return Terms(license=license, text_shareable=text_license in SHAREABLE, audio_shareable=license in SHAREABLE)
