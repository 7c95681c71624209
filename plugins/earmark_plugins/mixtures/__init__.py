"""Diagonal Gaussians: the one likelihood kernel of every classical system, and EM on it."""
