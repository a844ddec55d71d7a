"""The JSON API: its root, its description and its lean way through the server."""
