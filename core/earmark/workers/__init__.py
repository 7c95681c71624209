"""Worker processes, which keep a plugin's accidents away from the program that asked for the work."""
