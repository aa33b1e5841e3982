"""Long-form question answering and multi-document summarisation, with a citation for each sentence.

It follows Fan, Gardent, Braud and Bordes (2019). A *topic* is a query with its documents, which are too long for a
network to read. So they are compressed into a knowledge graph, and the network writes from that:

    documents  ->  triples  ->  knowledge graph  ->  linearised graph  ->  draft  ->  checked answer

Each sentence of the draft is checked against the source sentences that it cites. One that fails is dropped, or is
replaced by a *quote*: a source sentence, copied verbatim. A *passage* is a source sentence together with any earlier
ones that it refers back to.

`generate` answers with no trained model, `graph` builds the graph alone, and `train` and `load` give a `LongformModel`.
"""

from typing import TYPE_CHECKING

from sayback.lazy import lazy_names

if TYPE_CHECKING:
    from sayback.longform.answering import Answer, generate
    from sayback.longform.evaluation import evaluate
    from sayback.longform.knowledge import Graph
    from sayback.longform.model import LongformModel, load
    from sayback.longform.topics import graph
    from sayback.longform.training import train

__all__ = ["Answer", "Graph", "LongformModel", "evaluate", "generate", "graph", "load", "train"]

__getattr__ = lazy_names(
    __name__,
    {
        "evaluate": "evaluation",
        "Graph": "knowledge",
        "Answer": "answering",
        "generate": "answering",
        "LongformModel": "model",
        "load": "model",
        "graph": "topics",
        "train": "training",
    },
)
