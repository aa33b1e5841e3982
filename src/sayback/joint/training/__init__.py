"""Training for the `paired` and `joint` methods of Qader, Portet and Labbé (2019), whose equations are cited here.

`run.train_sequence` is the entry point. `paired` has the supervised losses, and `joint` adds the two reconstruction
losses of `cycles`, on unpaired texts and records. `gumbel` passes gradients through a cycle's discrete sample,
`rewards` loads a user's reward for policy gradient, `recombination` augments the unpaired records, and `filtering` has
the judge vet back-translated pairs.
"""
