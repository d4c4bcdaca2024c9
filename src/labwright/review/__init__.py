"""Judging a campaign's methods."""
