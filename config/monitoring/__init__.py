"""What an operator watches: Prometheus metrics and a log line for each request."""
