"""Recordings: decoding them, and the frames computed from them."""
