"""How much one request may ask of the service. `sayback.limits` bounds each item in it."""

BODY = 2_000_000  # bytes sent to /generate, /parse, /check or /guard
ITEMS = 1_000  # in one such body
BEAM = 32
UPLOAD = 20_000_000  # bytes of a file, as sent
EXPANDED = 50_000_000  # bytes of that file once unpacked, and characters in its items
ROWS = 100_000  # in that file
DOWNLOAD = 200_000_000  # bytes of results to be written as a file, or of a file with its changes
STALL = 20  # seconds in which a client must send its headers, more of its body, or take more of the answer
