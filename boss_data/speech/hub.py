"""Downloads from the Hugging Face Hub."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager

from boss_data.errors import BossDataError


@contextmanager
def downloading(repository: str, other_way: str) -> Iterator[None]:
    """Explain a failed download. `other_way` says how to do without it."""
    from huggingface_hub import constants

    try:
        yield
    except Exception as error:  # the Hub's client and its transports share no narrower class
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS):
            raise BossDataError(
                f"Could not save {repository} in {constants.HF_HUB_CACHE}: {error.strerror}. Make room there, or move "
                "it with HF_HOME, then run the same command again."
            ) from None
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        place = "HF_ENDPOINT" if os.environ.get("HF_ENDPOINT") else "the Hugging Face Hub"
        raise BossDataError(
            f"Could not download {repository} from {place}: {cause}. Check the connection and run the same command "
            f"again, or {other_way}."
        ) from None
