"""Signing in, passwords and one-time links."""
