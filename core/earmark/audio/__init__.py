"""Sound: where it comes from, and how it becomes 16 kHz mono on the media's own clock."""
