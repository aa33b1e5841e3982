"""The training loop that every method uses, with its data loading, batches, checkpoints and distributed training.

A method gives the loop a list of *stages*, each a set of weighted losses with their batches. A *run* is one training
job, with a *budget* in steps or minutes and a folder from which it can resume exactly. Its *data* is the pairs,
unpaired records and unpaired texts that it learns from. In *distillation*, a *writer*, such as an instruction
model, writes a few texts, which are delexicalised and refilled to make many pairs.
"""
