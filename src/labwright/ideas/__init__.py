"""The exploration gate: how far ideas are from each other and from what is known."""
