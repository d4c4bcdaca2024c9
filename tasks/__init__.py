"""One Prefect task a step: retries, cache keys and tracking."""
