"""The grounded model for triples, such as (Oslo, country, Norway).

A triple is a `Fact` whose subject and value are *entities*, and whose field is the property. The reader finds the
*mentions* of entities, masks them, and then classifies the relation between each pair of mentions.
For the generator, each entity is one slot token.
"""
