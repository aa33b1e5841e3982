"""Which parts of a Jinja template can reach its text, as opposed to those that only choose among its words."""

from collections.abc import Iterable, Iterator

from jinja2 import nodes


def printed_names(tree: nodes.Template) -> list[nodes.Node]:
    """The variables and the uses of `record` whose values can be printed, directly or through other variables.

    >>> from jinja2 import Environment
    >>> tree = Environment().parse("{% set a, b = name, 1 %}{% set c = cost %}{{ a if c > 100 }}")
    >>> sorted(node.name for node in printed_names(tree))
    ['a', 'name']
    """
    parameters = {macro.name: [arg.name for arg in macro.args] for macro in tree.find_all(nodes.Macro)}
    names = set[str]()

    def bound(target: nodes.Node, value: nodes.Node) -> list[nodes.Node]:
        is_printed = any(name in names for name in _names([target]))
        return [value] if is_printed else []

    def sources(node: nodes.Node) -> Iterable[nodes.Node]:
        match node:
            case nodes.Compare() | nodes.Test() | nodes.Not():
                return []
            case nodes.And():
                return [node.right]
            case nodes.Getitem():
                return [node.node]
            case nodes.Assign():
                return bound(node.target, node.node)
            case nodes.For():
                return [*bound(node.target, node.iter), *node.body, *node.else_]
            case nodes.With():
                pairs = zip(node.targets, node.values, strict=True)
                return [*(value for pair in pairs for value in bound(*pair)), *node.body]
            case nodes.Call(node=nodes.Name(name=macro)) if macro in parameters:
                given = [*zip(parameters[macro], node.args, strict=False), *((kw.key, kw.value) for kw in node.kwargs)]
                return [value for name, value in given if name in names]
        return node.iter_child_nodes(exclude=("test", "args") if isinstance(node, nodes.Macro) else ("test",))

    def walk(node: nodes.Node) -> Iterator[nodes.Node]:
        match node:
            case (
                nodes.Name()
                | nodes.Getitem(node=nodes.Name(name="record"), arg=nodes.Const())
                | nodes.Getattr(node=nodes.Name(name="record"))
                | nodes.Call(node=nodes.Getattr(node=nodes.Name(name="record"), attr="get"), args=[nodes.Const(), *_])
            ):
                yield node
            case _:
                for source in sources(node):
                    yield from walk(source)

    while more := set(_names(printed := list(walk(tree)))) - names:
        names |= more
    return printed


def _names(roots: Iterable[nodes.Node]) -> Iterator[str]:
    for root in roots:
        for node in (root, *root.find_all((nodes.Name, nodes.NSRef))):
            if isinstance(node, nodes.Name | nodes.NSRef):
                yield node.name
