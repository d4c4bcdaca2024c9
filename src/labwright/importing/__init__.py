"""Makes a study of a task that was written for another system."""
