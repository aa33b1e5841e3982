"""Reading a shop's export as one record for each product, and writing results as a file that the shop imports.

An *export* is the table of products that Shopify, Magento, WooCommerce or Akeneo writes. A product may span several
rows, one for each *variant* (such as a size or a colour). A `Layout` knows one shop's format: it groups the rows and
decodes their cells into *attributes*, each a field with values and a role that says whether it is a fact.
`variants.merge` keeps the facts that hold for the whole product. `products.Products` is the entry point for reading.
`choice` sees that nothing is published that the user has not chosen.

`import_file.TextImport` writes texts back, to the place that `targets` chooses. `import_attributes.AttributeImport`
writes values back, in the shop's own `notations`. Both read an `import_source.Export`, and use `import_writer`.
"""
