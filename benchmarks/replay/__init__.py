"""Replays recorded Claude Code sessions, with their code history, through cued's hook logic."""
