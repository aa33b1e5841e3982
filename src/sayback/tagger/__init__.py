"""A pretrained encoder, fine-tuned to tag the words of a text that spell out a field's value."""
