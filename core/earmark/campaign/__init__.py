"""Campaigns: from systems and corpora, through worker processes, to stored runs."""
