"""Draws: labelled texts, made at random from examples.

One example gives hundreds of draws. Its text is reworded or given false claims, or a fact of its record is changed or
deleted while the text stays. `drawer` has the order of the steps, and each other module has one step.
"""
