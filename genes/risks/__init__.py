"""Flags on what a change adds. They tell a reviewer where to look, and never block."""
