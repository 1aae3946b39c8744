"""XML from anyone: no entity is ever declared, and the size of the tree is bounded."""

import codecs
import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

from inkd_protocols.errors import InkError

MAX_TAGS = 2_000_000
MAX_ATTRIBUTES = 6_000_000
MAX_NAMES = 10_000  # different ones, each of which costs far more memory than its bytes
MAX_DEPTH = 100  # so a reader may recurse

_ROOT_WITHIN_BYTES = 1_000_000
_PIECE_BYTES = 1_000_000
# The parser copies a namespace into every name that uses it.
_LONG_NAMESPACE = re.compile(rb"""xmlns[^=<>]{0,200}=\s*(?:"[^"]{256}|'[^']{256})""")


class _RootReachedError(Exception):
    """Nothing can be declared from here on."""


def parse_xml(data: bytes, root_name: str) -> Element:
    """The root element, which must have this name in any namespace."""
    if data.count(b"<") > MAX_TAGS or data.count(b"=") > MAX_ATTRIBUTES:
        raise InkError(
            f"is over the limit of {MAX_TAGS:,} XML tags or {MAX_ATTRIBUTES:,} attributes; split it"
        )
    try:
        encoding = None
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            data, encoding = data.decode("utf-16").encode(), "utf-8"
        # Editors leave blank lines above the declaration, which XML forbids.
        data = data.removeprefix(codecs.BOM_UTF8).lstrip()
        _check_prolog(data[:_ROOT_WITHIN_BYTES], root_name, encoding)
        # The parser would find this out only after it had built the whole tree.
        closing = rb"</(?:[\w.-]{1,99}:)?%b\s*>" % root_name.encode()
        if len(data) > _ROOT_WITHIN_BYTES and not re.search(closing, data[-_ROOT_WITHIN_BYTES:]):
            raise InkError(f"is unfinished XML: it does not end with </{root_name}>")
        if _LONG_NAMESPACE.search(data):
            raise InkError("has an XML namespace of over 255 characters")
        root = _tree(data, encoding)
    except InkError:
        raise
    except (ElementTree.ParseError, expat.ExpatError, ValueError, LookupError) as error:
        raise InkError(f"is damaged or unfinished XML: {error}") from None
    level = [root]
    for _ in range(MAX_DEPTH):
        level = [child for element in level for child in element]
    if level:
        raise InkError(f"nests XML elements over the limit of {MAX_DEPTH} deep")
    return root


def _tree(data: bytes, encoding: str | None) -> Element:
    """Built a piece at a time, so that it can be given up early."""
    parser: ElementTree.XMLPullParser[Element] = ElementTree.XMLPullParser(["start"])
    root, names, start = None, set[str](), 0
    while start < len(data):
        # Pieces end between tags: expat would scan a cut tag again with each piece.
        if (end := data.find(b"<", start + _PIECE_BYTES)) < 0:
            end = len(data)
        # More than a piece can hold are in the one tag that runs past its end.
        if data.count(b"=", start, end) <= _PIECE_BYTES // 4:
            parser.feed(data[start:end].decode(encoding) if encoding else data[start:end])
            for *_, element in parser.read_events():
                assert isinstance(element, Element)
                root = element if root is None else root
                names.update((element.tag, *element.keys()))
            start = end
        if start < end or len(names) > MAX_NAMES:
            raise InkError(f"is over the limit of {MAX_NAMES:,} names of XML tags and attributes")
    parser.close()
    assert root is not None
    return root


def local_name(name: str) -> str:
    """A tag or an attribute's name without its namespace."""
    return name.rpartition("}")[2]


def _check_prolog(start: bytes, root_name: str, encoding: str | None) -> None:
    def on_doctype(_name: str, _system: object, _public: object, has_declarations: int) -> None:
        if has_declarations:
            raise InkError("declares XML entities or a DTD of its own, which inkd refuses")

    def on_root(name: str, _attributes: object) -> None:
        if name.rpartition(":")[2] != root_name:
            raise InkError(f"is XML whose root is <{name[:40]}>, not <{root_name}>")
        raise _RootReachedError

    if not start:
        raise InkError("is empty")
    if b"\0" in start:
        raise InkError("is not XML in UTF-8, or in UTF-16 with a byte order mark")
    parser = expat.ParserCreate(encoding)
    parser.StartDoctypeDeclHandler = on_doctype
    parser.StartElementHandler = on_root
    try:
        parser.Parse(start, True)
    except _RootReachedError:
        return
