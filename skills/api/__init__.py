"""What routes are built from. A module here or in genes.api that has a `router` is mounted at the site's root."""
