"""The demo: a small corpus mixed from the audio in this package, and a campaign on it."""
