"""Prefect blocks, and the services behind them."""
