"""Why a request was turned down. Pages, routes and commands show the message as it is."""


class Refused(Exception):
    status = 400


class Forbidden(Refused):
    status = 403


class NotFound(Refused):
    status = 404


class Conflict(Refused):
    status = 409


class Stale(Conflict):
    """What the caller saw is no longer the current state."""


class TooLarge(Refused):
    status = 413


class Invalid(Refused):
    status = 422
