"""The only way from an agent to a model. It holds the key, screens calls and counts money."""
