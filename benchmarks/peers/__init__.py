"""cued beside vectr and aictx, each installed from its package and set up as its own manual says."""
