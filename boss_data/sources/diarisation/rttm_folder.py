"""Any folder of audio with RTTM and optional UEM files, paired by recording id."""

import filecmp
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from boss_data.audio.streams import Track
from boss_data.errors import BossDataError, ItemFault
from boss_data.manifests.manifest import TRAIN
from boss_data.sources.diarisation.listing import SPLITS, File, Listing, names_only_a_split
from boss_data.sources.diarisation.pairing import AudioByName, loose
from boss_data.sources.diarisation.records import SOURCE_CHECK, Recording, Span
from boss_data.sources.diarisation.rttm import NAME_ENCODINGS, ByRecording, Entry, is_rttm, read_rttm, read_uem

Sources = list[ByRecording[Entry]]


def read(
    listing: Listing, blank: Recording, channel: int | None = None, is_read: Callable[[File], bool] = lambda _: True
) -> Iterator[Recording]:
    """`blank` has what is true of every recording."""
    files = list(filter(is_read, listing.annotations))
    try:
        rttm_sources = [read_rttm(file) for file in files if is_rttm(file)]
        rttms = _by_id(rttm_sources)
        uem_files = [file for file in files if file.suffix == ".uem" or file.name == "uem"]
        uems = _by_id(list(map(read_uem, uem_files)))
        listed = _listed(listing)
    except ItemFault as fault:
        raise BossDataError(fault.reason) from None
    unscored: dict[str, list[tuple[File, Span]]] = defaultdict(list)
    for source in rttm_sources:
        for id, spans in source.unscored.items():
            unscored[id] += [(source.file, span) for span in spans]
    audio, places = AudioByName(listing, rttms), []
    for id, sources in rttms.items():
        named = {source.file.split for source in sources if source.file.split} or listed[loose(id)]
        by_audio = {file.split for file in audio.files.get(id, ()) if file.split}
        splits = named or (by_audio if len(by_audio) == 1 else {listing.split_of(sources[0].file, id)})
        # Where two splits use one id, each has only the files that are its own or nobody's.
        places += [(SPLITS.index(split), id, partial(_fits, split if len(splits) > 1 else None)) for split in splits]
    evaluated = defaultdict(list)
    if any(SPLITS[rank] == TRAIN for rank, *_ in places):
        held_out = ((id, fits) for rank, id, fits in places if SPLITS[rank] != TRAIN)
        for file in (file for id, fits in held_out for file in audio.files.get(id, ()) if fits(file)):
            evaluated[_sample_of(file)].append(file)
    for rank, id, fits in sorted(places, key=lambda place: place[:2]):
        recording = replace(blank, id=id, split=SPLITS[rank], lost_words=[], repairs=Counter(), columns={})
        with recording.reading():
            file, sources = audio.one_of(id, fits), [source for source in rttms[id] if fits(source.file)]
            for other in evaluated.get(_sample_of(file), ()) if evaluated and recording.split == TRAIN else ():
                if other.path.is_file() and filecmp.cmp(file.path, other.path, shallow=False):
                    raise ItemFault("leak", f"An evaluation split has the same audio, in {other.place}.")
            recording.repairs["audio taken from a file with a longer name"] += loose(file.place.stem) != loose(id)
            recording.tracks, recording.turns = [Track(file.path, channel)], _agreed(id, sources)
            if channel is not None and len(set(sides := sources[0].channels[id])) > 1:
                recording.turns = [
                    turn for turn, side in zip(recording.turns, sides, strict=True) if side == str(channel + 1)
                ]
                recording.repairs["turn of another channel, left out"] += len(sides) - len(recording.turns)
            recording.unscored = [span for source_file, span in unscored[id] if fits(source_file)]
            if own := [source for source in uems.get(id, ()) if fits(source.file)]:
                recording.regions = _agreed(id, own)
            elif uem_files:
                recording.repairs["no UEM line, so all of the recording counts"] += 1
        yield recording


def _by_id(sources: Sources[Entry]) -> dict[str, Sources[Entry]]:
    found = defaultdict(list)
    for source in sources:
        source.file.is_of_a_split = not _is_of_one_recording(source)
        for id in source.entries:
            found[id].append(source)
    return dict(found)


def _is_of_one_recording(source: ByRecording[Entry]) -> bool:
    if len(source.entries) != 1:
        return False
    [id] = source.entries
    is_named_after_it = loose(id) in (loose(source.file.place.stem), loose(source.file.name.partition(".")[0]))
    return is_named_after_it or (source.file.split is not None and not names_only_a_split(source.file.name))


def _listed(listing: Listing) -> dict[str, set[str]]:
    splits = defaultdict(set)
    for file in listing.ending(".lst"):
        file.is_of_a_split = True
        if split := file.split:
            for line in file.text(*NAME_ENCODINGS).splitlines():
                splits[loose(line.strip().rpartition("/")[2])].add(split)
    return splits


def _fits(split: str | None, file: File) -> bool:
    return split is None or file.split in (split, None)


def _sample_of(file: File) -> int | None:
    """Tell most files apart without reading them whole."""
    if not file.path.is_file():
        return None
    with file.opened() as stream:
        stream.seek((size := file.path.stat().st_size) // 2)
        return hash((size, stream.read(65_536)))


def _agreed(id: str, sources: Sources[Entry]) -> list[Entry]:
    """Corpora repeat their lines in files for a split and for all. Files that differ are two annotations."""
    first = sources[0]
    for source in sources:
        if id in source.faults:
            raise source.faults[id]
        if set(source.entries[id]) != set(first.entries[id]):
            problem = f"{first.file.place} and {source.file.place} disagree about it"
            raise ItemFault(SOURCE_CHECK, f"{problem}. Keep one under --source.")
    return first.entries[id]
