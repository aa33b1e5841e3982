"""Reading and writing users' files, and the model folder. No PyTorch.

A *source* is a file, a list or a data frame. An `Input` is a source with its *layout options*, such as the separator or
the text's column. `rows` decodes a file into *rows* (objects, arrays or lines), and `reading` parses each into an
*item*: a record, a text, or both (a *pair*), with its *place* (file and line). A *kept* column is no fact, and is
carried through to the results. With `keep="sku"`:

    sku,name,text           record: name[Orlo]
    17,Orlo,Meet Orlo.  ->  text: "Meet Orlo."    kept: {"sku": "17"}

`writing` writes results, `exports` reads shops' exports, and `revising` writes a user's own file back with changes.
"""
