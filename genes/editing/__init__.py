"""Turns what a person typed in the editor into changes to a folder. Nothing here writes."""
