"""Proposing candidates and choosing among them."""
