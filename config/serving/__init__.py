"""What `serve` runs: a supervisor that loads Django once, then forks web servers and job workers."""
