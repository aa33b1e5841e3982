"""Generating a verified text for each record, by a loop that writes, checks and repairs (`loop.py`).

- A *writer* proposes texts for records: from their plain statements, from a user's Jinja template, or by prompting an
  instruction model, local or on a server. Trained generators implement the same `Writer` protocol.
- A template also chooses the facts: `unread.py` sets aside the columns that it never reads, and `tested.py` keeps
  private those that it never prints.
- An *attempt* is a proposed text with its verdict. Writers see earlier attempts, so that they can repair them.
- `WriterSettings` are the user's choice of writer, with any style, language and length limit.

`cited.py` writes from source sentences instead of a record, and cites the sources of each sentence.
"""
