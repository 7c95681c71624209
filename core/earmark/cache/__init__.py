"""Shared work: steps, their keys, their CPU cost and the store on disk."""
