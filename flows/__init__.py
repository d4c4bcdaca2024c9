"""The campaign flow and the audit subflow."""
