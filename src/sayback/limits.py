"""How large an input may be. Each limit is well above what a catalogue holds, and is checked before any work."""

VALUE = 10_000  # characters
RECORD = 1_000  # facts
TEXT = 200_000  # characters, markup included
WORDS = 5_000  # words and punctuation marks in a text, markup aside
LINE = 2_000_000  # characters in a line of a file, a cell of a table, or an item of a JSON array
NESTING = 32  # arrays and objects within each other
VARIANTS = 100
