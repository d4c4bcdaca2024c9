"""What a ledger can hold. A change here is a change of the stored format."""
