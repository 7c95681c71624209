"""The cache: keys, the record of what a piece of work used, and the store on disk."""
