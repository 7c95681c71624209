"""The metrics. Values are per cent, and None where nothing defines them."""
