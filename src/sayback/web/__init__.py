"""The HTTP service, its review page, and the site for rating studies. They need the `serve` extra."""
