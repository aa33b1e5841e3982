"""A shop's export as one record for each product, and results as a file that the shop imports."""
