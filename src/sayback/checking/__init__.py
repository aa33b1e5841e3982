"""Whether a text states its record and nothing else: the exact checks, the judge, and how their verdicts combine."""
