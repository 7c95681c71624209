"""Labelling new audio with a ready segmenter or a saved model."""
