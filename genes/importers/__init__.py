"""Reads other tools' result files. Nothing here touches the database; start at genes.importers.read."""
