"""The admin site, and the read-only admin that every table gets. `genes.admin` completes it."""

from skills.admin import accounts
from skills.admin.sites import site

__all__ = ["accounts", "site"]
