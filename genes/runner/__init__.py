"""Runs a skill's own evaluation cases with the configured model."""
