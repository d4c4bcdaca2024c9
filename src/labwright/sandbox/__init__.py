"""Isolated processes, behind one interface."""
