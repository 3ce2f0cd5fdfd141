"""Everything that is particular to one agent client."""
