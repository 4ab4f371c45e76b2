"""The one place for files and pasted text, with what each was found to hold and what it is used as."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import streamlit as st

from components.inputs.draft import FILES, PREFIX, RESULTS, kept, remember
from components.inputs.faults import faults
from components.widgets.text import md
from goforest.data.annotations.records import Annotations
from goforest.data.recognition.contents import Content, recognise
from goforest.errors import InputError, Question
from goforest.io.cells import workbook_sheets
from goforest.io.files import MAX_WHOLE, MB, InputFile
from goforest.io.kinds import kind_of

MAX_PASTED = 5_000_000
MAX_BOXES = 8
_BOXES, _DROPS = f"{PREFIX}boxes", "drops"


class Use(StrEnum):
    LIST = "A gene list: every row is a hit"
    TABLE = "Genes with classes or statistics"
    BACKGROUND = "The background genes"
    MATRIX = "Measurements, with an outcome"
    ANNOTATIONS = "The annotations"
    SETS = "Further gene sets"
    IDENTIFIERS = "Further identifiers"
    ONTOLOGY = "The ontology"
    ANALYSIS = "A saved analysis"


_USUAL_USE = {
    Content.LIST: Use.LIST,
    **dict.fromkeys(
        (Content.LISTS, Content.RESULT, Content.MARKERS, Content.RANKED, Content.CLASSES), Use.TABLE
    ),
    Content.MATRIX: Use.MATRIX,
    Content.ANNOTATIONS: Use.ANNOTATIONS,
    Content.IDENTIFIERS: Use.IDENTIFIERS,
    Content.ONTOLOGY: Use.ONTOLOGY,
    Content.ANALYSIS: Use.ANALYSIS,
}


@dataclass(frozen=True)
class Given:
    """A file, or the text of box number `box`. `use` is None until it is known what to do with it."""

    file: InputFile
    box: int | None = None
    sheet: str | None = None
    content: Content | InputError = Content.UNKNOWN
    choice_key: str = ""

    @property
    def slot(self) -> str:
        return f"file {self.file.name}" if self.box is None else f"box {self.box}"

    @property
    def choice(self) -> str | None:
        return st.session_state.get(self.choice_key)

    @property
    def use(self) -> Use | None:
        if self.choice:
            return Use(self.choice)
        return _USUAL_USE.get(self.content) if isinstance(self.content, Content) else None

    @property
    def usual_name(self) -> str:
        if self.box is None:
            return self.file.stem
        return f"list {self.box + 1}" if self.box else "my genes"

    @property
    def name(self) -> str:
        """Of its class, as a gene list."""
        return st.session_state.get(kept(f"name-{self.slot}")["key"], "").strip() or self.usual_name


def used_as(everything: list[Given], *uses: Use | None) -> list[Given]:
    return [given for given in everything if given.use in uses]


def only_one(everything: list[Given], use: Use) -> Given | None:
    if len(found := used_as(everything, use)) > 1:
        names = " and ".join(given.file.name for given in found)
        raise Question(f'Which of {names} do you want? Only one can be used as "{use}". Remove the others.')
    return next(iter(found), None)


def drop_area() -> list[Given]:
    """Draw the uploader and the boxes for pasting. Returns all that has been given."""
    files, n_boxes = st.session_state.setdefault(FILES, {}), st.session_state.setdefault(_BOXES, 1)
    left, right = st.columns(2)
    with left, st.container(key="drop"):
        _uploader(files)
        st.caption(
            "Gene lists, DESeq2, edgeR or limma results, Seurat or scanpy markers, tables of classes or "
            "measurements, annotations, an ontology or a saved analysis. Text or Excel, packed or not."
        )
    everything = [Given(file) for file in files.values()]
    with right:
        for box in range(n_boxes):
            with faults():
                everything += _pasted(box)
    return [_recognised(given) for given in everything]


def _uploader(files: dict[str, InputFile]) -> None:
    # A new key empties the uploader, whose own list of files could not be brought back after a reload.
    key = f"upload-{st.session_state.setdefault(_DROPS, 0)}"

    def keep() -> None:
        for uploaded in st.session_state[key]:
            files[uploaded.name] = InputFile(uploaded.name, uploaded.getvalue())
        st.session_state[_DROPS] += 1

    st.file_uploader(
        "Drop any files",
        key=key,
        accept_multiple_files=True,
        on_change=keep,
        help=f"Only GAF, GPAD and gene2go may be over {MAX_WHOLE // MB} MB, unpacked. Annotations may also be a GMT, "
        "or a table from BioMart, UniProt, eggNOG-mapper, InterProScan, PANNZER, Phytozome or topGO. If your genes "
        "go by names that the annotations lack, add NCBI's gene\\_info, a GPI file or a BioMart table.",
    )


def _pasted(box: int) -> list[Given]:
    text = st.text_area(
        f"List {box + 1}" if box else "Or paste genes",
        height=118,
        placeholder="TP53\nENSG00000012048\n1956, P01106",
        help="Symbols, synonyms or database IDs, in any mix and layout; or cells copied from a spreadsheet.",
        **kept(f"text-{box}"),
    )
    if len(text) > MAX_PASTED:
        raise InputError(f"The pasted text is over the limit of {MAX_PASTED:,} characters.")
    if not text.strip():
        return []
    name = f"Pasted text {box + 1}" if box else "Pasted text"
    return [
        Given(
            remember(f"text-box {box}", (text,), lambda: InputFile(name, text.encode(errors="replace"))), box
        )
    ]


def _recognised(given: Given) -> Given:
    given = replace(given, sheet=st.session_state.get(kept("sheet", given.file)["key"]))
    content = _content(given, None)
    # A correction lasts while pasted text is edited, but not once it has become something else.
    about = given.file if given.box is None else (given.box, content)
    return replace(given, content=content, choice_key=kept("use", about)["key"])


def _content(given: Given, annotations: Annotations | None) -> Content | InputError:
    try:
        return remember(
            f"content-{annotations is None}-{given.slot}",
            (given.file, given.sheet, annotations),
            lambda: recognise(given.file, given.sheet, annotations),
        )
    except InputError as error:
        return error


def known_by(given: Given, annotations: Annotations | None) -> Given:
    """What was not recognised may prove to be genes once their own species' annotations are in."""
    if annotations and given.content is Content.UNKNOWN:
        return replace(given, content=_content(given, annotations))
    return given


def show_found(everything: list[Given]) -> None:
    """A row for each thing given: what it is, and the means to correct that."""
    for place, given in enumerate(everything):
        with st.container(key=f"given-{place}", border=True):
            _row(given)
            with faults():
                if isinstance(given.content, InputError) and not given.choice:
                    raise given.content
                if given.use is None:
                    raise Question(
                        f"What is {given.file.name}? Choose what to use it as. If it has the genes of a species "
                        "other than human or mouse, choose the species below, or drop its annotations."
                    )
    n_boxes = st.session_state[_BOXES]
    is_full = n_boxes == 1 or any(given.box == n_boxes - 1 for given in everything)
    if is_full and n_boxes < MAX_BOXES and used_as(everything, Use.LIST, Use.TABLE):
        st.button(
            "Paste another list, or a background",
            on_click=st.session_state.update,
            args=({_BOXES: n_boxes + 1},),
            icon=":material/add:",
            type="tertiary",
        )


def _row(given: Given) -> None:
    found = ":orange-badge[:material/help: Not recognised]"
    if given.choice:
        found = ":gray-badge[As you chose]"
    elif isinstance(given.content, Content) and given.use:
        found = f":primary-badge[:material/check: Found {given.content.value}]"
    hidden: dict[str, Any] = {"label_visibility": "collapsed"}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{md(given.file.name)}** {found}", width="stretch")
        if given.use is Use.LIST:
            st.text_input(
                "Name of the list",
                placeholder=f"Name: {given.usual_name}",
                max_chars=60,
                width=170,
                **hidden | kept(f"name-{given.slot}"),
            )
        if len(sheets := _sheets(given)) > 1:
            options = hidden | kept("sheet", given.file)
            st.selectbox("Sheet", sheets, None, placeholder="Sheet: automatic", width=170, **options)
        st.selectbox(
            "Use as",
            [use.value for use in Use],
            None,
            placeholder="Use as something else" if given.use else "Use as",
            width=280,
            key=given.choice_key,
            persist_state="session",
            **hidden,
        )
        st.button(
            "Remove",
            f"remove-{given.slot}",
            on_click=remove,
            args=(given,),
            type="tertiary",
            icon=":material/close:",
        )


def _sheets(given: Given) -> list[str]:
    def read() -> list[str]:
        return list(workbook_sheets(given.file)) if kind_of(given.file) == "workbook" else []

    try:
        return remember(f"sheets-{given.slot}", (given.file,), read)
    except InputError:  # the row says what is wrong with the file
        return []


def remove(given: Given) -> None:
    state = st.session_state
    if given.box is None:
        state[FILES].pop(given.file.name, None)
    else:
        state[kept(f"text-{given.box}")["key"]] = ""
        if given.box and given.box == state[_BOXES] - 1:
            state[_BOXES] -= 1
    for key in (given.choice_key, kept(f"name-{given.slot}")["key"]):
        state.pop(key, None)
    state[RESULTS] = {
        name: result for name, result in state[RESULTS].items() if not name.endswith(given.slot)
    }
