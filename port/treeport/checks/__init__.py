"""This port's own parity properties, for `verify`, `fit --check` and the tests alike."""
