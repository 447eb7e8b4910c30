"""The failures that users are told about in plain words."""

from collections.abc import Sequence


class BossDataError(Exception):
    """The command cannot go on. The message names the place, the cause and the way out."""


class UsageError(BossDataError):
    """An option is wrong."""


class ItemFault(BossDataError):
    """A fault in one item's own content. It rejects that item and never ends a build."""

    def __init__(self, check: str, reason: str) -> None:
        super().__init__(check, reason)
        self.check, self.reason = check, reason

    def __str__(self) -> str:
        return self.reason


def first_few(names: Sequence[object], count: int = 5) -> str:
    listed = ", ".join(str(name) for name in names[:count])
    return listed if len(names) <= count else f"{listed} and {len(names) - count} more"
