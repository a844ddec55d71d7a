"""Reading skill folders out of git. Nothing here touches the database."""
