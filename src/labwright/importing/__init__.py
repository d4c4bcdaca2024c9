"""Tasks that were written for other systems, as studies."""
