"""The grounded model for attribute-value records, such as name[Aromi], food[Thai], familyFriendly[yes].

A *copied* value (an open value or a number) appears verbatim in a text, and a BIO tagger finds it. A *worded* fact (a
closed value or a flag) can be paraphrased, as in "for families", and a classifier over five-word windows finds it. A
*detection* is one fact found at one position, and a *scan* is a text's words with its detections. The *lexicon* decides
which words those facts explain; any other word is reported as unsupported.
"""
