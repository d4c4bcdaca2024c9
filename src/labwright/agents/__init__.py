"""One interface to everything that can take a turn, and the prompts that they get."""
