"""Whether the loud caveat goes to the claims that became false, and to few others."""
