"""Check a staged dataset as a whole, and sum up its quality."""

from collections import Counter

from boss_data.errors import first_few
from boss_data.manifests.manifest import TRAIN
from boss_data.manifests.quality import Finding, Quality
from boss_data.manifests.rows import Rows
from boss_data.pipeline.builder import Builder
from boss_data.pipeline.inspection import RATING_CHECK, Inspector
from boss_data.pipeline.staging import Stage
from boss_data.qc.asr.totals import hearing_totals
from boss_data.qc.sets import balance, duplicates, overlap, talk


def check_set(builder: Builder, inspector: Inspector, stage: Stage, planned: balance.Tally) -> Quality:
    findings, has_turns = list[Finding](), "segments" in stage.schema.names
    for config in dict.fromkeys(shard.config for shard in stage.shards):
        copies, is_whole = duplicates.find_copies(stage.rows(config), stage.take_fingerprints(config))
        if leaks := duplicates.leaks(copies):
            stage.drop(config, TRAIN, duplicates.LEAK_CHECK, leaks)
        findings += duplicates.findings(config, copies, is_whole)
        official = builder.has_official_splits(config)
        findings += overlap.findings(config, stage.rows(config), has_turns=has_turns, official=official)

    rows, written = Rows(stage.folder, stage.shards), balance.Tally(planned.columns)
    for row in rows.scan(planned.columns):
        written.add(row["config"], row["split"], row)
    balances, imbalances = balance.compare(planned, written)
    turns, soundless = talk.survey(rows) if has_turns else ([], [])
    return Quality(
        checks=[*builder.checks(), *([RATING_CHECK] if builder.min_rating else [])],
        not_checked=[*builder.not_checked({shard.config for shard in stage.shards}), *_spared(inspector)],
        rejected_by_check=Counter(rejection.check for rejection in stage.rejections),
        retried_by_check=stage.retried,
        recogniser=inspector.whisper.recogniser if inspector.whisper else None,
        hearing=hearing_totals(rows) if inspector.whisper else [],
        findings=[*findings, *soundless, *imbalances],
        balance=balances,
        talk=turns,
        targets=builder.targets(rows),
        repairs={kind: dict(counts) for kind, counts in builder.repairs().items()},
    )


def _spared(inspector: Inspector) -> list[str]:
    if not (official := first_few(sorted(inspector.official_configs))):
        return []
    return [f"level and clipping in {official}, whose official splits are measured and not thinned"]
