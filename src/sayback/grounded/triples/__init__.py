"""The grounded model for triples, such as (Oslo, country, Norway).

A triple is a `Fact` whose subject and value are *entities*, and whose field is the property. The reader finds the
*mentions* of entities, masks them, and then classifies the relation between each pair of mentions. A *scene* is a text
with its mentions masked. For the generator, each entity is one slot token.
"""
