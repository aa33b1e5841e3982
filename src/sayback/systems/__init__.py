"""A model's insides. Each method puts networks, search and reading together into one system, and trains it."""
