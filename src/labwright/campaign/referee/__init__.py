"""Reviews a paper against its code and logs."""
