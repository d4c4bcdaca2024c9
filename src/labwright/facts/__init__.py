"""Named values computed from the ledger. The writer prints them and the audit recomputes them."""
