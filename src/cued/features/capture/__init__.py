"""Asking the model for a note, and taking its answer."""
