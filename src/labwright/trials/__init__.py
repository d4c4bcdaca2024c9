"""Scoring one program on one split with one seed."""
