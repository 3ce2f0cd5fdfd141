"""Whether checks are recognised, rules named in time, and half-done work taken up."""
