"""Intervals, verdicts and planning."""
