"""A referee's four skills, each usable alone."""
