"""Agents propose, only the harness measures, and the paper can state only what was measured."""

__version__ = "0.1.0"
