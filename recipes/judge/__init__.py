"""The data and the code that train the judge. README.md says how to run them."""
