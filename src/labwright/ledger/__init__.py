"""The campaign's append-only record."""
