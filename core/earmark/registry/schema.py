"""The registry's tables. A change here needs a new `VERSION` and a step in `migrations.py`.

JSON is kept as text, so that it can be checked before it is read.
"""

from sqlalchemy import Column, Float, ForeignKey, Integer, LargeBinary, MetaData, Table, Text, UniqueConstraint

APPLICATION_ID = 0x4561726D  # "Earm", in SQLite's header
VERSION = 2
STORED_METRICS = (
    *("ser", "miss", "false_alarm", "confusion"),
    *("fala", "fala_mu", "fala_sm", "fala_sp", "fala_sn"),
    *("nist", "weighted"),
)

metadata = MetaData()

recordings = Table(
    "recordings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("split_digest", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("duration", Float),
    Column("audio_digest", Text),
    Column("region", Text, nullable=False),
    Column("reference", Text, nullable=False),
    Column("tags", Text, nullable=False),
    Column("checksum", Integer, nullable=False),
    UniqueConstraint("split_digest", "name"),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("corpus", Text, nullable=False),
    Column("corpus_digest", Text, nullable=False),
    Column("split", Text, nullable=False),
    Column("split_digest", Text, nullable=False, index=True),
    Column("collar_s", Float, nullable=False),
    Column("layers", Text, nullable=False),
    Column("system", Text, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("parameters", "changed", "covers", "kind", "status")),
    Column("error", Text),
    Column("failed_on", Text),
    Column("created", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    *(Column(name, Float) for name in STORED_METRICS),
    *(Column(name, Float) for name in ("audio_s", "features_s", "segmentation_s", "train_s", "wall_s", "peak_mb")),
    Column("cpu", Text),
    Column("training", Text),
    *(Column(name, Text, nullable=False) for name in ("provenance", "sources", "aliases", "figures", "units")),
    Column("checksum", Integer, nullable=False),  # of its figures and units, and of its outputs' tallies
    sqlite_autoincrement=True,  # A removed run's number is never given to another.
)

scores = Table(
    "scores",
    metadata,
    Column("digest", Text, primary_key=True),  # Runs that differ only in their decision share their scores.
    Column("content", LargeBinary, nullable=False),
)

outputs = Table(
    "outputs",
    metadata,
    Column("run", ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("recording", ForeignKey("recordings.id"), primary_key=True, index=True),
    Column("tally", Text, nullable=False),
    Column("timeline", Text, nullable=False),
    Column("checksum", Integer, nullable=False),  # of the timeline
    Column("scores", Text),
)
