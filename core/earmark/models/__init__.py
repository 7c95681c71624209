"""Systems: a plugin, a command or a model file with its settings; and the model file itself."""
