"""Tells other systems what happened, once it is committed."""
