"""A pool of ideas: surveyed, evolved, assessed and written up before any code."""
