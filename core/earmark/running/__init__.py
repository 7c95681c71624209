"""Running a segmenter: its contract, the audio and the cache that it is given, and the one function that calls it."""
