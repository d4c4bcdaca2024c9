"""Measures a model on published benchmarks."""
