"""Listeners' ratings as a build takes them in."""

import hashlib
from pathlib import Path

from boss_data.errors import BossDataError
from boss_data.files import write_whole
from boss_data.manifests.manifest import RATINGS, Input
from boss_data.pipeline.builder import Builder
from boss_data.qc.review.opinions import rated_below
from boss_data.qc.review.ratings import Rating, as_file, file_name, latest, read_ratings


class BuildRatings:
    def __init__(self, builder: Builder) -> None:
        self.folder, self.least = builder.folder / RATINGS, builder.min_rating
        if builder.ratings and not builder.ratings.exists():
            raise BossDataError(f"There are no ratings at {builder.ratings}.")
        self.brought = read_ratings(builder.ratings) if builder.ratings else []
        ratings = latest([*read_ratings(self.folder), *self.brought])
        if self.least and not ratings:
            raise BossDataError(
                f"--min-rating needs ratings, and {builder.ratings or self.folder} has none. Rate clips with "
                "boss-data review, or give --ratings a file or folder of them."
            )
        self.too_low = rated_below(self.least, ratings) if self.least else {}

    def inputs(self) -> list[Input]:
        """Ratings are an input only as far as they decide rows."""
        digest = hashlib.sha256("".join(sorted(self.too_low)).encode()).hexdigest()
        return [Input(role=RATINGS, name=RATINGS, sha256=digest)] if self.least else []

    def gather(self, staging: Path) -> list[Rating]:
        """Stage a copy of the ratings brought from elsewhere, and return all that the dataset will have."""
        own = read_ratings(self.folder)  # again, for people may have gone on rating
        if added := as_file(sorted(set(self.brought) - set(own), key=lambda rating: rating.key)):
            write_whole(staging / RATINGS / file_name("added", added), added)
        return latest([*own, *self.brought])
