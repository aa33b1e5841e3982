"""Rule-based text analysis: tokens, sentences and markup, and the amounts, dates and names in a text. No PyTorch.

- A *word* is any token, punctuation included, with its character offsets. Its *key* is its case-folded form, and its
  *shape* is its class (lower case, capitalised, digits, punctuation and so on).
- A *masked* word is one token that replaces a whole name or number, as in delexicalisation.
- A *quantity* is an amount with its unit ("2 kg"). A *measure* may also be a bound, a range or a rating ("under 2 kg",
  "2-3 kg", "3 out of 5"). Measures and dates are the *values* that can be compared exactly.
- A *term* is a stemmed content word or a normalised number: "The cafés' 1,200 seats" has cafe, 1200 and seat.
- A *cue* is a word or phrase that changes what a sentence asserts, such as a hedge or a negator.
"""
