"""The parts of steps that agents do."""
