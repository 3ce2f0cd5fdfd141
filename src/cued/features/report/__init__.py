"""The re-derivation rate and its page."""
