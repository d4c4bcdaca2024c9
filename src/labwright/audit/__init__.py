"""Checking a run folder against its ledger. It executes nothing and never imports the writer."""
