"""The HTTP service and its page: requests in, results out. It needs the `serve` extra."""
