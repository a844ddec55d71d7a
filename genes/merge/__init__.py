"""The three-way merge of skill folders. Nothing here reads the database."""
