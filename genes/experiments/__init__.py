"""The statistics of experiments, their wording and their chart: pure functions, with no ORM."""
