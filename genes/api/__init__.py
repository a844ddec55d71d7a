"""The routes that govern skills. Each module's `router` is mounted by config.api."""
