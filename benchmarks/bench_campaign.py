"""Campaigns on newsmix and on a corpus of its size. Each worker has one thread."""

from pathlib import Path

import earmark
from harness import EARMARK, SHARED, Figure, both_ways, clear_cache, mix, process_seconds

TABLE = Path(__file__).parents[1] / "campaigns" / "2014-table2.toml"


def figures(work):
    corpus = mix(work / "corpus", train=14, test=6, minutes=10)

    def cold(*arguments):
        command = [EARMARK, "run", *arguments, "--registry", work / "registry.db"]
        return process_seconds(command, repeats=1, before=clear_cache)

    yield Figure("`run newsmix`, six systems, from Opus", cold(SHARED / "audio" / "newsmix"), limit=360)
    one, two = cold(corpus, "--jobs", 1), cold(corpus, "--jobs", 2)
    yield Figure("`run`, two jobs", two, "s", "one job", one, speedup=1.7)
    yield both_ways(
        "`run`, finished already",
        ["run", corpus, "--registry", work / "registry.db"],
        lambda: earmark.run_campaign(earmark.load_campaign(corpus), work / "registry.db"),
        limit=2,
    )
    yield both_ways(
        "`corpus info`, 3.3 h",
        ["corpus", "info", corpus],
        lambda: earmark.corpus_info(earmark.load_corpus(corpus)),
        repeats=1,
        before=clear_cache,
    )
    yield both_ways(
        "`train hmm`, 2.3 h",
        ["train", "hmm", corpus, "--out", work / "hmm.model"],
        lambda: earmark.train("hmm", corpus, work / "hmm.model"),
        repeats=1,
        before=clear_cache,
    )

    (cosine := work / "cosine.toml").write_text('[[systems]]\nname = "bk-primary"\ngrid.gaussians = [128, 256, 512]\n')
    yield Figure(
        "2014 Table 2: 15 cells over its 3 cosine cells", cold(TABLE, corpus) / cold(cosine, corpus), "×", limit=1.5
    )
