"""`bench aaar`."""

import typer

# Its command: benching.prepare, then runner.contest, Contest.run, result.part_of and conclude,
# then benching.show. `bench` in tests/test_bench.py does just that.
app = typer.Typer()
