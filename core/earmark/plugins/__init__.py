"""Finding, configuring, checking and scaffolding plugins."""
