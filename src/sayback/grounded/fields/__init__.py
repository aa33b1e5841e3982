"""The grounded model for records of fields."""
