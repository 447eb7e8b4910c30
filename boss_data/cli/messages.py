"""Text on its way to a terminal."""

import logging
import re

import click


class Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(printable(record.getMessage()), err=True)


def printable(text: str) -> str:
    """Show control characters as escapes, so that a dataset's text cannot drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", lambda found: ascii(found[0])[1:-1], text)
