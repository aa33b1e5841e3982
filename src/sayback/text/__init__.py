"""Plain text: its words, sentences and markup, and the amounts, dates and names in it. No PyTorch."""
