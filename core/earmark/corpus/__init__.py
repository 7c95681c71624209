"""Corpora: reading and checking them, and mixing new ones."""
