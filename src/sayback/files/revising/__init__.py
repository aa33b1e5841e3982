"""Writing a user's own file back with some cells changed, and all else as it was. `file.revise` is the way in."""
