"""The `labwright` command."""
