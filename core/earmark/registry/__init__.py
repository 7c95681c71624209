"""The SQLite registry of corpora, runs and timelines."""
