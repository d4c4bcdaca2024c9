"""The user's folder: reading it, checking it and freezing it."""
