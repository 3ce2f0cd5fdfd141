"""Putting cued into a client's settings, checking it there, and taking it out again."""
