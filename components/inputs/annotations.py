"""Where the annotations and the ontology come from, and which terms become features."""

import math
from contextlib import suppress
from datetime import date
from functools import partial

import streamlit as st

from components.inputs.draft import kept, remember
from components.inputs.faults import faults
from components.inputs.given import Given, Use, only_one, used_as
from components.widgets.buttons import button
from components.widgets.text import md
from goforest.data.annotations.associations import EVERY_TAXON
from goforest.data.annotations.choosing import mixed, pathway_annotations, species_of
from goforest.data.annotations.current import KEEP_DAYS, current_annotations, downloaded_on
from goforest.data.annotations.evidence import EVIDENCE_CODES, EVIDENCE_GROUPS
from goforest.data.annotations.organisms import ORGANISMS
from goforest.data.annotations.qualifiers import WEAK_QUALIFIERS
from goforest.data.annotations.reading import read_annotations
from goforest.data.annotations.records import Annotations
from goforest.data.builtin import PATHWAYS, SPECIES, builtin_annotations, builtin_release
from goforest.data.features import TermFilters
from goforest.data.identifiers.species import DownloadNeededError, identifier_columns, recognise_species
from goforest.data.labels.sources import open_labels
from goforest.data.ontology.graph import ASPECTS, RELATIONS, Ontology
from goforest.data.ontology.obo import read_ontology
from goforest.errors import InputError, Question
from goforest.io.kinds import TABLES, kind_of

_PROPAGATION = {"is_a and part_of": RELATIONS, "is_a only": ("is_a",), "None": ()}
_PATHWAY_HELP = {
    "reactome": "Curated pathways, with their hierarchy. For human and mouse.",
    "hallmark": "MSigDB's 50 sets for well-defined states and processes. For human and mouse.",
}


def annotation_source(everything: list[Given]) -> tuple[Annotations | None, Ontology | None]:
    """The annotations, if they are at hand, and the ontology that comes with them."""
    genes = used_as(everything, Use.LIST, Use.TABLE, None)
    own, ontology, species = used_as(everything, Use.ANNOTATIONS), None, None
    if own:
        parts = [_own_file(given) for given in own]
    else:
        main, ontology = _of_species(species := _choose_species(genes))
        parts = [main] if main else []
    with st.container(horizontal=True):
        pathways = [
            name
            for name in PATHWAYS
            if st.checkbox(f"Add {name.capitalize()}", help=_PATHWAY_HELP[name], **kept(name))
        ]
    if not parts:
        return None, None
    parts += [_own_file(given) for given in used_as(everything, Use.SETS)]
    if pathways:
        parts += pathway_annotations(species or species_of(parts, lambda: _species_of(genes)), pathways)
    names = given.file if (given := only_one(everything, Use.IDENTIFIERS)) else None
    return remember("mixed", (*parts, names), lambda: mixed(parts, names), "Mixing the annotations"), ontology


def _species_of(genes: list[Given]) -> str:
    def recognise() -> str:
        columns = []
        for given in genes:
            with suppress(InputError):  # shown beside the file itself
                columns += identifier_columns(open_labels(given.file, given.sheet))
        return recognise_species(columns)

    return remember("species", tuple((given.file, given.sheet) for given in genes), recognise)


def _choose_species(genes: list[Given]) -> str:
    chosen = st.selectbox(
        "Species",
        list(ORGANISMS),
        None,
        format_func=_species_name,
        placeholder="Recognised from your genes",
        help="For any other species, drop its annotations: GAF, GPAD, gene2go, GMT, or a table with GO IDs.",
        **kept("species"),
    )
    if chosen:
        return chosen
    try:
        species = _species_of(genes)
    except DownloadNeededError as error:
        species = error.example
    if any(given.use for given in genes):
        st.markdown(f":primary-badge[:material/check: Read as {_species_name(species)}]")
    return species


def _species_name(name: str) -> str:
    return f"{name.capitalize()} ({ORGANISMS[name].species})"


@st.cache_resource(max_entries=3, show_spinner="Reading the annotations")
def _downloaded(organism: str, day: date) -> tuple[Annotations, Ontology]:
    """Public data, so sessions share it. The kept copy is used however old it is: this never downloads."""
    return current_annotations(organism, keep_days=math.inf)


def _of_species(species: str) -> tuple[Annotations | None, Ontology | None]:
    """The built-in annotations, or the current ones. Nothing is downloaded without a click."""
    built_in = builtin_annotations(species) if species in SPECIES else None
    day, switch = downloaded_on(species), kept("current")
    if button(
        f"{'Update' if day else 'Download'} the {species} annotations",
        key="download-organism",
        type="secondary" if day or built_in else "primary",
        icon=":material/download:",
    ):
        with faults(), st.spinner("Downloading the annotations and the ontology", show_time=True):
            annotations, _ = current_annotations(species, keep_days=0)
            _downloaded.clear()
            st.session_state[switch["key"]] = True
            for note in annotations.notes:
                if note.warning:
                    st.warning(md(note.text), icon=":material/warning:")
        day = downloaded_on(species)
    if day is None:
        other = (
            f"You need not: the built-in ones of {builtin_release(species)} are used until then."
            if built_in
            else "Or drop an annotation file of your own."
        )
        st.caption(f"They come from the GO Consortium. {other}")
        return built_in, None
    if built_in and not st.toggle(
        f"Use them, and not the built-in ones of {builtin_release(species)}", **switch
    ):
        return built_in, None
    is_old = (date.today() - day).days > KEEP_DAYS
    st.caption(f"Downloaded on {day}.{' There may be a newer release.' if is_old else ''}")
    return _downloaded(species, day)


def _own_file(given: Given) -> Annotations:
    file, options = given.file, {"sheet": given.sheet}
    st.markdown(f"{'Also from' if given.use is Use.SETS else 'From'} **{md(file.name)}**")
    kind = remember(f"kind-{given.slot}", (file,), lambda: kind_of(file))
    if kind in ("gaf", "gene2go"):
        options["taxon"] = st.selectbox(
            "Taxon",
            [*ORGANISMS, EVERY_TAXON],
            None,
            placeholder="Only needed if the file has several",
            help="Choose a species, or type its NCBI taxon number.",
            accept_new_options=True,
            **kept("taxon", file),
        )
    elif kind in TABLES:
        column = st.text_input(
            "Its gene column",
            placeholder="Automatic",
            help="A name or a number.",
            **kept("annotation-genes", file),
        )
        options["gene_column"] = column.strip() or None
    read = partial(read_annotations, file, **options)
    return remember(f"annotations-{given.slot}", (file, options), read, "Reading the annotations")


def own_ontology(everything: list[Given]) -> Ontology | None:
    if not (given := only_one(everything, Use.ONTOLOGY)):
        return None
    file = given.file
    return remember(f"ontology-{given.slot}", (file,), lambda: read_ontology(file), "Reading the ontology")


def smallest_class() -> int | None:
    return st.number_input(
        "Smallest class to keep",
        value=None,
        step=1,
        placeholder="Automatic",
        help="Each tree is grown on as many genes of every class as the smallest class has, so smaller classes "
        "are left out. Automatic is a tenth of the second-largest class, but at least 10 and at most 30.",
        **kept("min-class"),
    )


def term_filters() -> TermFilters:
    aspects = st.pills(
        "Aspects",
        list(ASPECTS),
        selection_mode="multi",
        default=list(ASPECTS),
        help="Biological process, molecular function and cellular component.",
        **kept("aspects"),
    )
    propagation = st.segmented_control(
        "Propagate to ancestors over",
        list(_PROPAGATION),
        default=next(iter(_PROPAGATION)),
        required=True,
        format_func=md,
        help="A gene with a term also has the terms above it. The GO Consortium advises both relations; "
        "Fabris et al. used is\\_a only.",
        **kept("relations"),
    )
    groups = "  \n".join(f"**{group}**: {', '.join(codes)}" for group, codes in EVIDENCE_GROUPS.items())
    without = st.multiselect(
        "Evidence to leave out",
        [*EVIDENCE_GROUPS, *(code for code in EVIDENCE_CODES if code != "ND")],
        placeholder="None",
        help=f"{groups}  \nNOT annotations, and ND (no data), never count.",
        **kept("evidence"),
    )
    weak = st.multiselect(
        "Qualifiers to leave out",
        list(WEAK_QUALIFIERS),
        placeholder="None",
        help="These claim less than that the gene does the thing itself. The built-in human annotations have none.",
        **kept("qualifiers"),
    )
    left, right = st.columns(2)
    fewest = left.number_input("Fewest genes per term", value=TermFilters.min_genes, **kept("min-genes"))
    most = right.number_input(
        "Most genes per term", value=None, step=1, placeholder="No limit", **kept("max-genes")
    )
    if not aspects:
        raise Question("Which aspects of GO do you want? Choose at least one.")
    return TermFilters((), without, aspects, _PROPAGATION[propagation], fewest, most, weak)
