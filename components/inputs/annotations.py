"""Where the annotations and the ontology come from, and which terms become features."""

import math
from datetime import date

import streamlit as st

from components.inputs.draft import kept, remember, sheet_picker, upload
from components.inputs.faults import faults
from components.inputs.species import entered_species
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
from goforest.data.identifiers.species import DownloadNeededError
from goforest.data.ontology.graph import ASPECTS, RELATIONS, Ontology
from goforest.data.ontology.obo import read_ontology
from goforest.errors import Question
from goforest.io.kinds import TABLES, kind_of

BUILT_IN, CURRENT, OWN = "Human or mouse, built in", "A model organism, current release", "My own file"
_PROPAGATION = {"is_a and part_of": RELATIONS, "is_a only": ("is_a",), "None": ()}
_DOWNLOAD_NOW = "download-now"
_PATHWAY_HELP = {
    "reactome": "Curated pathways, with their hierarchy. For human and mouse.",
    "hallmark": "MSigDB's 50 sets for well-defined states and processes. For human and mouse.",
}


def annotation_source(inputs: dict[str, str]) -> tuple[Annotations | None, Ontology | None]:
    """The chosen annotations, if they are at hand, and the ontology that comes with them.

    inputs: where the genes are entered; see `entered_species`.
    """
    captions = [
        f"Human of {builtin_release('human')}, mouse of {builtin_release('mouse')}. Works offline.",
        "Nine species, downloaded from the GO Consortium.",
        "Any species: GAF, GPAD, gene2go, GMT, or a table with GO IDs.",
    ]
    source = st.radio(
        "Annotations",
        [BUILT_IN, CURRENT, OWN],
        captions=captions,
        label_visibility="collapsed",
        **kept("source"),
    )
    main = ontology = None
    with faults():
        if source == CURRENT:
            main, ontology = _organism()
        else:
            main = _built_in(inputs) if source == BUILT_IN else _own_file()
    with st.container(horizontal=True):
        pathways = [
            name
            for name in PATHWAYS
            if st.checkbox(f"Add {name.capitalize()}", help=_PATHWAY_HELP[name], **kept(name))
        ]
    with st.expander("More gene sets and identifiers", icon=":material/library_add:"):
        sets = upload("Further annotations", "sets", "Such as a GMT of your own, mixed with those above.")
        names = upload(
            "Further identifiers",
            "identifiers",
            "NCBI's gene\\_info, a GPI file or a BioMart table, if your genes go by names that the annotations lack.",
        )
    if main is None:
        return None, None
    parts = [main, *([remember("sets", (sets,), lambda: read_annotations(sets))] if sets else [])]
    if pathways:
        parts += pathway_annotations(species_of(parts, lambda: entered_species(inputs) or "human"), pathways)
    return remember("mixed", (*parts, names), lambda: mixed(parts, names), "Mixing the annotations"), ontology


def _built_in(inputs: dict[str, str]) -> Annotations | None:
    chosen = st.selectbox(
        "Species",
        SPECIES,
        None,
        format_func=_species_name,
        placeholder="Recognised from your genes",
        **kept("species"),
    )
    try:
        species = chosen or entered_species(inputs)
    except DownloadNeededError as error:
        st.info(md(str(error)), icon=":material/download:")
        _offer_download(error.example)
        return None
    except Question as error:
        raise Question(str(error), "species") from None
    if species and not chosen:
        st.markdown(f":primary-badge[:material/check: Read as {_species_name(species)}]")
    if species == "mouse":
        st.caption(f"The built-in mouse annotations are from {builtin_release(species)}.")
        _offer_download(species)
    return builtin_annotations(species or "human")


def _species_name(name: str) -> str:
    return f"{name.capitalize()} ({ORGANISMS[name].species})"


def _offer_download(organism: str) -> None:
    is_here = downloaded_on(organism) is not None
    choices = {kept("source")["key"]: CURRENT, kept("organism")["key"]: organism, _DOWNLOAD_NOW: not is_here}
    st.button(
        f"Use the downloaded {organism} annotations"
        if is_here
        else f"Download the current {organism} annotations",
        key="download-recognised",
        on_click=st.session_state.update,
        args=(choices,),
        icon=":material/download:",
    )


@st.cache_resource(max_entries=3, show_spinner="Reading the annotations")
def _downloaded(organism: str, day: date) -> tuple[Annotations, Ontology]:
    """Public data, so sessions share it. The kept copy is used however old it is: this never downloads."""
    return current_annotations(organism, keep_days=math.inf)


def _organism() -> tuple[Annotations | None, Ontology | None]:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        organism = st.selectbox(
            "Species",
            list(ORGANISMS),
            format_func=_species_name,
            **kept("organism"),
        )
        day = downloaded_on(organism)
        wanted = st.button(
            "Update" if day else "Download",
            key="download-organism",
            type="secondary" if day else "primary",
            icon=":material/download:",
        )
    if st.session_state.pop(_DOWNLOAD_NOW, False) or wanted:
        with faults(), st.spinner("Downloading the annotations and the ontology", show_time=True):
            annotations, _ = current_annotations(organism, keep_days=0)
            _downloaded.clear()
            for note in annotations.notes:
                if note.warning:
                    st.warning(md(note.text), icon=":material/warning:")
        day = downloaded_on(organism)
    if day is None and organism in SPECIES:
        st.caption(
            f"Until then, the built-in {organism} annotations of {builtin_release(organism)} are used."
        )
        return builtin_annotations(organism), None
    if day is None:
        return None, None
    is_old = (date.today() - day).days > KEEP_DAYS
    st.caption(f"Downloaded on {day}.{' There may be a newer release.' if is_old else ''}")
    return _downloaded(organism, day)


def _own_file() -> Annotations | None:
    file = upload(
        "Annotation file",
        "annotations",
        "Tables from BioMart, UniProt, eggNOG-mapper, InterProScan, PANNZER, Phytozome and topGO work as they "
        "are. So do gzip, bzip2, xz, zstd and zip.",
        streamed=True,
    )
    if file is None:
        return None
    kind, options = remember("annotation-kind", (file,), lambda: kind_of(file)), {}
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
        options["sheet"] = sheet_picker(file, "annotations")
        column = st.text_input(
            "Its gene column",
            placeholder="Automatic",
            help="A name or a number.",
            **kept("annotation-genes", file),
        )
        options["gene_column"] = column.strip() or None
    return remember(
        "annotations", (file, options), lambda: read_annotations(file, **options), "Reading the annotations"
    )


def own_ontology() -> Ontology | None:
    file = upload(
        "Another ontology",
        "ontology",
        "Any OBO file, such as a newer go-basic.obo or a GO slim. It works best if it is as old as the annotations.",
    )
    return (
        remember("ontology", (file,), lambda: read_ontology(file), "Reading the ontology") if file else None
    )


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
