"""Ontologies in OBO format, parsed by obonet once and then cached."""

import hashlib
import io
import re
from collections import Counter
from dataclasses import replace

import pandas as pd

from goforest.data.ontology.graph import ASPECTS, GO_CREDIT, Ontology
from goforest.errors import InputError
from goforest.folders import data_folder
from goforest.io.files import FileLike, InputFile
from goforest.io.kinds import require_kind

_CACHED = 12
_SLIM_SHARE = 0.9  # in the full GO, no subset has more than a small part of the terms
_STRAY_EDGES, _STRAY_SHARE = 50, 0.01  # a whole ontology may name a few parents in other ontologies
# obonet spends most of its time on synonyms and cross-references, so it is given only these tags.
_TAGS = ("id:", "name:", "namespace:", "def:", "alt_id:", "is_a:", "is_obsolete:", "replaced_by:")
_PART_OF = ("relationship: part_of ", "relationship: BFO:0000050 ")
_HEADER_TAGS = ("data-version:", "date:", "default-namespace:")


def read_ontology(file: FileLike) -> Ontology:
    """Read any OBO file, keeping the is_a and part_of edges that stay within an aspect."""
    import joblib

    file = InputFile.of(file)
    require_kind(file, ["obo"], "an ontology in OBO format, such as go-basic.obo")
    try:
        memory = joblib.Memory(data_folder() / "ontologies", verbose=0)
    except OSError:  # a read-only data folder
        memory = joblib.Memory(None)
    ontology = memory.cache(_parse, ignore=["file"])(hashlib.sha256(file.read()).hexdigest(), file)
    memory.reduce_size(items_limit=_CACHED)
    return replace(ontology, name=file.name)


def _parse(checksum: str, file: InputFile) -> Ontology:
    import obonet

    wanted = (*_TAGS, *_PART_OF, *_HEADER_TAGS)
    kept, inside = ["ontology: user"], True
    title, subsets = "", Counter[str]()
    for line in map(str.strip, file.lines()):
        if line.startswith("["):
            inside = line.startswith("[Term]")
            if inside:
                kept += ["", line]
        elif inside and line.startswith(wanted):
            kept.append(line)
        elif inside and line.startswith("subset:"):
            subsets[line] += 1
        elif line.startswith("ontology:"):
            title = line
    try:
        graph = obonet.read_obo(io.StringIO("\n".join(kept)), ignore_obsolete=False)
    except (ValueError, KeyError) as error:
        raise InputError(f"{file.name} has a term without an ID, or a line that is not valid OBO.") from error

    aspects = {namespace: aspect for aspect, namespace in ASPECTS.items()}
    default = graph.graph.get("default-namespace", [""])[0]
    rows: dict[str, tuple[str, str, str, bool, str]] = {}
    secondary = rows.copy()
    for term, tags in graph.nodes(data=True):
        if not tags:  # named as a parent, but never defined
            continue
        name, aspect = _unescape(tags.get("name", term)), aspects.get(tags.get("namespace", default), "")
        definition = re.match(r'"((?:[^"\\]|\\.)*)', tags.get("def", ""))
        obsolete, successors = tags.get("is_obsolete") == "true", ";".join(tags.get("replaced_by", ()))
        rows[term] = (name, aspect, _unescape(definition[1]) if definition else "", obsolete, successors)
        secondary |= dict.fromkeys(tags.get("alt_id", ()), (name, aspect, "", True, term))
    if not rows:
        raise InputError(f"{file.name} has no terms. Is it cut off?")
    edges = [
        (child, parent, "is_a" if relation == "is_a" else "part_of")
        for child, parent, relation in graph.edges(keys=True)
        if child in rows and parent in rows
    ]
    version = graph.graph.get("data-version", "")
    # A slim says so in its header, or else nearly all its terms are marked as members of one subset.
    slim = bool(re.search(r"(?i)slim|subsets/", f"{version} {title}"))
    slim |= max(subsets.values(), default=0) > _SLIM_SHARE * len(rows)
    if (
        not slim
        and graph.number_of_edges() - len(edges) > _STRAY_EDGES + _STRAY_SHARE * graph.number_of_edges()
    ):
        raise InputError(
            f"{file.name} seems cut off: many of its terms have a parent that it does not define."
        )

    # go.obo makes functions part of processes. GO advises against propagating over such edges.
    edges = [edge for edge in edges if len({rows[edge[0]][1], rows[edge[1]][1]} - {""}) < 2]
    rows |= {term: row for term, row in secondary.items() if term not in rows or rows[term][3]}
    columns = ["name", "aspect", "definition", "obsolete", "replaced_by"]
    terms = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="term"), columns).sort_index()
    date = re.search(r"\d{4}-\d\d-\d\d", version)
    is_go = bool(terms.index.str.startswith("GO:").mean() > 0.5)
    return Ontology(
        terms,
        pd.DataFrame(edges, columns=["child", "parent", "relation"], dtype="str"),
        date[0] if date else version or graph.graph.get("date", ""),
        credit=GO_CREDIT if is_go else "",
        slim=slim and is_go,
    )


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: " " if match[1] in "ntW" else match[1], text)
