"""The registry's tables. A change here needs a new `VERSION` and a step in `migrations.py`."""

from sqlalchemy import JSON, Column, Float, ForeignKey, Integer, MetaData, Table, Text, UniqueConstraint

APPLICATION_ID = 0x4561726D  # "Earm", in SQLite's header
VERSION = 1
STORED_METRICS = (
    *("ser", "miss", "false_alarm", "confusion"),
    *("fala", "fala_mu", "fala_sm", "fala_sp", "fala_sn"),
    *("nist", "weighted"),
)

metadata = MetaData()

corpora = Table(
    "corpora",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("name", Text, nullable=False),
)

recordings = Table(
    "recordings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("corpus", ForeignKey("corpora.digest"), nullable=False),
    Column("split", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("duration", Float),
    Column("audio_digest", Text),
    Column("region", JSON),
    Column("reference", JSON, nullable=False),
    UniqueConstraint("corpus", "split", "name"),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("corpus", ForeignKey("corpora.digest"), nullable=False, index=True),
    Column("split", Text, nullable=False),
    Column("collar_s", Float, nullable=False),
    Column("layers", JSON),
    Column("system", Text, nullable=False),
    Column("parameters", JSON, nullable=False),
    Column("changed", JSON, nullable=False),
    Column("covers", JSON, nullable=False),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("error", Text),
    Column("failed_on", Text),
    Column("created", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    *(Column(name, Float) for name in STORED_METRICS),
    *(Column(name, Float) for name in ("audio_s", "features_s", "segmentation_s", "train_s", "wall_s", "peak_mb")),
    Column("cpu", Text),
    Column("provenance", JSON, nullable=False),
    sqlite_autoincrement=True,  # a removed run's number is never given to another
)

outputs = Table(
    "outputs",
    metadata,
    Column("run", ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("recording", ForeignKey("recordings.id"), primary_key=True),
    Column("tally", JSON, nullable=False),
    Column("timeline", JSON, nullable=False),
)
