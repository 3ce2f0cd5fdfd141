"""Hermes. `plugin/` is copied into its home and runs in its process; the rest reads what that plugin sends."""
