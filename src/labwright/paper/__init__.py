"""Writing and compiling the paper."""
