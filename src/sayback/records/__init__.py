"""Records, the structured side of data-to-text: their notations, schema and plain statements. No PyTorch.

    name[Wren Hollow], start[Penny Bridge], dogs[yes]

- A *fact* is a field with one value, such as `start[Penny Bridge]`. A *triple* is a fact that also has a subject.
- A *record* is a sequence of facts. Its *subject* is the field that names what it is about, here `name`.
- A *pair* is a record with a text that describes it.
- The *schema* gives each field's kind. A text *copies* the value of an `open` or `number` field, and expresses that of
  a `closed` (categorical) or `flag` (yes/no) field in its own words.
- A *statement* is a plain sentence that says one fact: "Wren Hollow starts at Penny Bridge."
"""

from sayback.records.record import ACT, Fact, Record

__all__ = ["ACT", "Fact", "Record"]
