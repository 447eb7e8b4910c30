"""Whether a licence lets a dataset be shared."""

import re
from collections.abc import Iterable

from boss_data.errors import UsageError
from boss_data.manifests.manifest import Terms

UNKNOWN = "unknown"
AND = " AND "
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


def spoken_terms(text_license: str, licenses: Iterable[str]) -> Terms:
    """Give the terms of a text spoken by a model and in voices that are under these licences."""
    is_free = text_license in SHAREABLE
    return with_audio_under(Terms(license=text_license, text_shareable=is_free, audio_shareable=is_free), licenses)


def all_licenses(licenses: Iterable[str]) -> str:
    return AND.join(
        sorted({name for license in licenses for name in license.split(AND)}, key=lambda name: (name.lower(), name))
    )


def with_audio_under(terms: Terms, licenses: Iterable[str]) -> Terms:
    """Give the terms of a set into whose audio other recordings were mixed."""
    license = all_licenses([terms.license, *licenses])
    names = set(license.split(AND))
    # Share-alike puts its own terms on the whole, so it cannot meet a second share-alike or a narrower licence.
    alike = {re.sub(r"-[\d.]+$", "", name) for name in names if "-sa-" in name or name == "odbl"}
    clash = len(alike) > 1 or (any("-nc-" in name for name in names) and bool(alike - {"cc-by-nc-sa"}))
    shareable = terms.audio_shareable and names <= SHAREABLE and not clash
    return Terms(license=license, text_shareable=terms.text_shareable, audio_shareable=shareable)
